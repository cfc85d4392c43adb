// Escape in a closed select box would clear its setting. It goes to what surrounds the box instead.
window.kmEscaping ??= addEventListener("keydown", (event) => {
  const box = event.target.closest?.('[data-testid="stSelectbox"], [data-testid="stMultiSelect"]');
  if (event.key !== "Escape" || !box || event.target.ariaExpanded === "true") return;
  event.stopImmediatePropagation();
  box.parentElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
}, true) ?? true;
