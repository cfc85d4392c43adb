// Asks before a reload or a closed tab discards edits that have not been saved.
window.onbeforeunload = (event) => {
  if (document.querySelector("#km-unsaved")) event.preventDefault();
};
