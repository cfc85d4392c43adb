// Keeps edits from being lost in the browser, where Python cannot see them yet.
(() => {
  if (window.kmGuarding) return;
  window.kmGuarding = true;

  const GRID = '.st-key-editor [data-testid="stDataFrame"], .gdg-clip-region';
  const CELL_BEING_TYPED = ".gdg-clip-region textarea";
  const SEND_DELAY_MS = 450; // The grid waits 150 ms after a change before it sends it.
  const LONGEST_WAIT_MS = 8000;
  let lastTouch = -Infinity;
  let heldKeys = null;

  const has = (selector) => document.querySelector(selector) !== null;
  const inGrid = (event) => event.target.closest?.(GRID);
  const unsent = () => heldKeys !== null || SEND_DELAY_MS > performance.now() - lastTouch;
  const running = () => has('[data-test-script-state="running"], [data-test-script-state="rerunRequested"]');

  addEventListener("beforeunload", (event) => {
    if (has("#km-unsaved") || has(CELL_BEING_TYPED) || unsent()) event.preventDefault();
  });

  for (const type of ["keydown", "paste", "cut", "pointerdown"]) {
    addEventListener(type, (event) => {
      if (inGrid(event) || has(CELL_BEING_TYPED)) lastTouch = performance.now();
    }, true);
  }

  // A cell takes a moment to open and to close, and the grid drops or misplaces keys meanwhile.
  // So from a key that opens or closes one, later keys are held and then passed on in order.
  const typing = () => document.activeElement?.matches(CELL_BEING_TYPED);
  const onGrid = () => !has(CELL_BEING_TYPED) && document.activeElement?.closest(GRID);
  const pause = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));

  function awaitedAfter({ key, shiftKey }) {
    const closes = (key === "Enter" && !shiftKey) || key === "Tab" || key === "Escape";
    if (typing()) return closes ? onGrid : null;
    return key === "Enter" || key.length === 1 ? typing : null;
  }

  async function passOnHeldKeys(ready) {
    for (;;) {
      for (let tries = 40; ready && !ready() && tries; tries--) await pause();
      await pause();
      const event = heldKeys.shift();
      if (!event) break;
      ready = awaitedAfter(event);
      if (typing() && event.key.length === 1) document.execCommand("insertText", false, event.key);
      else if (typing() && event.key === "Backspace") document.execCommand("delete");
      else document.activeElement.dispatchEvent(new KeyboardEvent("keydown", event));
    }
    heldKeys = null;
    lastTouch = performance.now();
  }

  addEventListener("keydown", (event) => {
    if (!event.isTrusted || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (heldKeys) {
      event.preventDefault();
      event.stopImmediatePropagation();
      heldKeys.push(event);
    } else if (event.target.matches?.(`canvas, td, ${CELL_BEING_TYPED}`) && inGrid(event)) {
      const ready = awaitedAfter(event);
      if (!ready) return;
      heldKeys = [];
      passOnHeldKeys(ready);
    }
  }, true);

  // A click that leaves the page would take an unsent edit with it, so it waits its turn.
  addEventListener("click", (event) => {
    const control = event.target.closest?.("a, button");
    if (!event.isTrusted || !control || inGrid(event) || !unsent()) return;
    event.preventDefault();
    event.stopPropagation();
    const began = performance.now();
    const timer = setInterval(() => {
      if ((unsent() || running()) && LONGEST_WAIT_MS > performance.now() - began) return;
      clearInterval(timer);
      control.click();
    }, 30);
  }, true);

  // The grid drops what is pasted on the row numbers, or past its last column, without a word.
  addEventListener("paste", (event) => {
    const cell = document.querySelector('.st-key-editor [aria-selected="true"][aria-colindex]');
    if (!inGrid(event) || has(CELL_BEING_TYPED) || !cell) return;
    const columns = Number(cell.closest("table").getAttribute("aria-colcount"));
    const room = columns - Number(cell.getAttribute("aria-colindex")) + 1;
    const lines = event.clipboardData.getData("text/plain").split(/\r?\n/);
    const width = lines.reduce((most, line) => Math.max(most, line.trimEnd().split("\t").length), 0);
    const readOnly = cell.getAttribute("aria-readonly") === "true";
    if (room >= width && !readOnly) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (readOnly) return alert("Nothing was pasted. Start in a column to the right of the row numbers.");
    alert(`Nothing was pasted: that is ${width} columns wide, and there is room for ${room}. ` +
      "Add periods first, or use Paste in the side panel for a whole table.");
  }, true);
})();
