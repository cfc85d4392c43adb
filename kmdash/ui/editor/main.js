// Streamlit calls this for the outbox and for the grid, each time that either has new data.

/** It outlives the Data page, so the cursor and the undo history are there on the way back. */
let openGrid = null;

function finishTyping() {
  openGrid?.confirm();
  outbox.hurry();
}

// Whatever is done outside the table comes after the edits, for the server too.
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, event => openGrid?.view.root.contains(event.target) || finishTyping(), true);
}
addEventListener("pagehide", finishTyping);
addEventListener("beforeunload", event => {
  finishTyping();
  if (outbox.isBehind) event.preventDefault(); // A reload would resend them, but a closed tab cannot.
});
outbox.addEventListener("change", () => openGrid?.redraw());

/** A new connection to the same table is no new opening: typing goes on where it was. */
function isAnotherOpening({ table, address, opening }) {
  if (table !== openGrid?.sheet.table) return true;
  return address === openGrid.sheet.address && opening !== openGrid.requests.opening;
}

function showGrid(data, parent, post) {
  if (isAnotherOpening(data)) {
    finishTyping();
    openGrid?.view.root.remove();
    openGrid = new Grid(data);
    for (const listen of [listenToKeys, listenToMouse, listenToClipboard, listenToTools]) listen(openGrid);
  }
  const { view } = openGrid;
  openGrid.receive(data, post);
  if (view.root.parentElement !== parent) {
    parent.append(view.root);
    view.reveal(openGrid.cursor);
  }
  return finishTyping;
}

export default function ({ data, parentElement, setStateValue }) {
  const post = message => setStateValue("message", message);
  return data.part === "outbox" ? outbox.receive(data, post) : showGrid(data, parentElement, post);
}
