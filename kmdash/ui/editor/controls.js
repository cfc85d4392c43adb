// What the keys, the mouse, the clipboard and the buttons do to the grid.

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function listenToKeys(grid) {
  const { entry } = grid.view;
  let mayLeave = false;

  entry.addEventListener("keydown", event => {
    if (event.isComposing || event.keyCode === 229 || event.key === "Shift") return;
    const leaves = mayLeave && event.key === "Tab";
    mayLeave = event.key === "Escape";
    if (!leaves && handleKey(grid, event)) event.preventDefault();
  });
  entry.addEventListener("beforeinput", event => {
    if (grid.mode) return;
    // The browser's own undo would bring back text that belongs to an earlier cell.
    if (!event.inputType.startsWith("insert")) event.preventDefault();
    else if (!event.isComposing) entry.select();
  });
  entry.addEventListener("input", () => grid.mode || grid.openEntry("typing"));
  entry.addEventListener("blur", () => {
    // A look at another window leaves the cell open.
    if (document.activeElement !== entry) grid.confirm();
  });
}

/** Says whether the key was used. Others are left to the text box. */
function handleKey(grid, { key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (altKey) return false;
  const command = ctrlKey || metaKey, page = grid.view.height - 1;
  const from = shiftKey ? grid.corner : grid.cursor;
  const go = place => (shiftKey ? grid.extendTo(place) : grid.moveTo(place));
  const lastRow = Math.max(grid.sheet.length - 1, from.position);
  const letter = command ? key.toLowerCase() : "";

  if (grid.mode === "changing" && ["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) return false;
  if (key in ARROWS) {
    const [down, across] = ARROWS[key], far = command ? 1e9 : 1;
    const position = from.position + down * far;
    go({ position: command ? Math.min(position, lastRow) : position, column: from.column + across * far });
  } else if (key === "Tab") return tab(grid, shiftKey ? -1 : 1);
  else if (key === "Enter") {
    grid.moveTo({ position: grid.cursor.position + (shiftKey ? -1 : 1), column: grid.tabbedFrom ?? grid.cursor.column });
  } else if (key === "PageDown" || key === "PageUp") go({ position: from.position + (key === "PageUp" ? -page : page) });
  else if (key === "Home") go({ column: 0, ...(command && { position: 0 }) });
  else if (key === "End") go({ column: grid.lastColumn, ...(command && { position: lastRow }) });
  else if (key === "F2") grid.mode ? (grid.mode = "changing") : grid.openEntry("changing");
  else if (grid.mode && (key === "Escape" || letter === "z")) grid.cancel();
  else if (grid.mode) return false;
  else if (key === "Delete" || key === "Backspace") grid.wholeRows ? grid.deleteRows() : grid.clear();
  else if (letter === "y" || (letter === "z" && shiftKey)) grid.redo();
  else if (letter === "z") grid.undo();
  else if (letter === "a") selectColumns(grid, 0, grid.lastColumn);
  else if (key === " " && shiftKey) grid.selectRows(grid.cursor.position, grid.corner.position);
  else return false;
  return true;
}

/** Rows wrap around. Before the first cell and after the last, the focus leaves the table. */
function tab(grid, step) {
  grid.confirm();
  const { position, column } = grid.cursor, width = grid.lastColumn + 1;
  const next = position * width + column + step, began = grid.tabbedFrom ?? column;
  if (next < 0 || next >= (grid.sheet.length + 1) * width) return false;
  grid.moveTo({ position: Math.floor(next / width), column: next % width });
  if (grid.cursor.position === position) grid.tabbedFrom = began;
  return true;
}

function selectColumns(grid, first, last) {
  grid.moveTo({ position: 0, column: first });
  grid.extendTo({ position: grid.sheet.length - 1, column: last }, false);
}

function listenToMouse(grid) {
  const { view } = grid;
  view.extent.addEventListener("mousedown", event => {
    event.preventDefault(); // The focus stays in the text box.
    view.entry.focus({ preventScroll: true });
    if (event.button !== 0) return;
    const { position, column } = view.placeAt(event), { cursor } = grid;
    if (position < 0) {
      if (column < 0) return selectColumns(grid, 0, grid.lastColumn);
      return selectColumns(grid, event.shiftKey ? cursor.column : column, column);
    }
    if (column < 0) grid.selectRows(event.shiftKey ? cursor.position : position, position);
    else if (event.shiftKey) grid.extendTo({ position, column });
    else grid.moveTo({ position, column });
    if (column >= 0 && event.detail === 2 && position === cursor.position && column === cursor.column) {
      return grid.openEntry("changing");
    }
    dragSelection(grid);
  });
  view.scroller.addEventListener("scroll", () => {
    view.followScrollbar();
    grid.redraw();
  });
  // On a scaled scrollbar, one notch of the wheel would skip hundreds of rows.
  view.scroller.addEventListener("wheel", event => {
    if (!view.isScaled || Math.abs(event.deltaX) >= Math.abs(event.deltaY)) return;
    event.preventDefault();
    view.scrollToRow(view.top + Math.sign(event.deltaY) * Math.ceil(Math.abs(event.deltaY) / ROW_HEIGHT));
    grid.redraw();
  }, { passive: false });
  new ResizeObserver(() => grid.redraw()).observe(view.frame);
}

function dragSelection(grid) {
  const dragging = new AbortController(), { signal } = dragging;
  addEventListener("mouseup", () => dragging.abort(), { signal });
  addEventListener("mousemove", event => {
    const place = grid.view.placeAt(event);
    grid.extendTo({
      position: place.position < 0 ? grid.view.top - 1 : place.position,
      column: grid.wholeRows ? grid.lastColumn : place.column < 0 ? grid.corner.column - 1 : place.column,
    });
  }, { signal });
}

function listenToClipboard(grid) {
  const { entry } = grid.view;
  for (const type of ["copy", "cut"]) {
    entry.addEventListener(type, event => {
      if (grid.mode) return;
      event.preventDefault();
      const text = grid.copied();
      if (text === null) return;
      event.clipboardData.setData("text/plain", text);
      if (type === "cut") grid.clear();
    });
  }
  entry.addEventListener("paste", event => {
    const text = event.clipboardData.getData("text/plain");
    if (grid.mode && !/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    grid.confirm();
    if (text) grid.paste(text);
  });
}

function listenToTools(grid) {
  const { tools: { row, ...buttons }, entry } = grid.view;
  for (const [action, button] of Object.entries(buttons)) {
    // Confirming a cell can add a row, which would move the button from under the pointer.
    button.addEventListener("mousedown", event => event.preventDefault());
    button.addEventListener("click", () => {
      grid.confirm();
      grid[action]();
      entry.focus({ preventScroll: true });
    });
  }
  row.addEventListener("keydown", event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    grid.goToRow(row.value);
    row.value = "";
    entry.focus({ preventScroll: true });
  });
}
