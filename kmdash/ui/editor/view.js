// Draws the rows and columns in sight, and turns places into pixels and back.

const ROW_HEIGHT = 30;
const FEWEST_ROWS = 6;
const MOST_ROWS = 11;
const TALLEST_SCROLL = 4_000_000; // Browsers cap an element's height, so longer tables are scaled.

const MARKUP = `
<div class="km-tools" role="group" aria-label="Table actions">
  <button name="undo" title="Undo (Ctrl+Z)">Undo</button>
  <button name="redo" title="Redo (Ctrl+Y)">Redo</button>
  <button name="addRow">Add a row</button>
  <button name="deleteRows">Delete row</button>
  <button name="addPeriod">Add a period</button>
  <input name="row" inputmode="numeric" autocomplete="off" placeholder="Go to row" aria-label="Go to row">
</div>
<div class="km-frame">
  <div class="km-scroller" tabindex="-1">
    <div class="km-extent">
      <div class="km-rows" id="km-rows" role="grid" aria-label="Data" aria-multiselectable="true"></div>
    </div>
  </div>
  <textarea class="km-entry" rows="1" wrap="off" aria-controls="km-rows" aria-describedby="km-keys"
    autocomplete="off" autocapitalize="off" spellcheck="false"></textarea>
</div>
<div class="km-tools km-foot">
  <p class="km-status" role="status"></p>
  <button name="download">Download</button>
  <button name="reset" title="Remove all edits">Reset</button>
</div>
<span id="km-keys" hidden>Arrow keys move. Type to replace a cell, or press F2 to change it.
  Escape and then Tab leaves the table.</span>`;

class View {
  /** The position of the first row in sight. */
  top = 0;
  #widths = [];
  #scrolledTo = 0;

  constructor(sheet) {
    this.sheet = sheet;
    this.root = Object.assign(document.createElement("div"), { className: "km-editor", innerHTML: MARKUP });
    for (const part of ["frame", "scroller", "extent", "rows", "entry", "status"]) {
      this[part] = this.root.querySelector(`.km-${part}`);
    }
    this.tools = Object.fromEntries([...this.root.querySelectorAll("[name]")].map(tool => [tool.name, tool]));
  }

  /** The rows in sight. The table ends with a spare one, in which typing adds a row. */
  get height() { return clamp(this.sheet.length + 1, FEWEST_ROWS, MOST_ROWS); }
  get bottom() { return Math.min(this.top + this.height - 1, this.sheet.length); }
  get isScaled() { return this.#lastTop * ROW_HEIGHT > TALLEST_SCROLL; }
  get #lastTop() { return Math.max(0, this.sheet.length + 1 - this.height); }
  get #scrollPerRow() { return Math.min(ROW_HEIGHT, TALLEST_SCROLL / this.#lastTop); }

  followScrollbar() {
    const { scrollTop } = this.scroller;
    if (Math.abs(scrollTop - this.#scrolledTo) < 1) return;
    this.top = Math.round(scrollTop / this.#scrollPerRow);
    this.#scrolledTo = scrollTop;
  }

  scrollToRow(position) {
    this.top = position;
    this.measure();
    this.scroller.scrollTop = this.top * this.#scrollPerRow;
    this.#scrolledTo = this.scroller.scrollTop;
  }

  reveal({ position, column }) {
    this.scrollToRow(clamp(this.top, position - this.height + 1, position));
    const { scrollLeft, clientWidth } = this.scroller, edges = this.edges;
    this.scroller.scrollLeft = Math.min(Math.max(scrollLeft, edges[column + 1] - clientWidth), edges[column] - edges[0]);
  }

  /** The place under the pointer. The header is position -1, and the row numbers are column -1. */
  placeAt({ clientX, clientY }) {
    const box = this.scroller.getBoundingClientRect();
    const x = clientX - box.left, line = Math.floor((clientY - box.top) / ROW_HEIGHT) - 1;
    return {
      position: line === -1 ? -1 : this.top + line,
      column: x < this.edges[0] ? -1 : this.#columnAt(x + this.scroller.scrollLeft),
    };
  }

  /** Columns grow to fit what has been in sight, and share any room that is left over. */
  measure() {
    const { sheet } = this, fit = text => 20 + 7.6 * (text?.length ?? 0);
    this.top = clamp(this.top, 0, this.#lastTop);
    const rows = sheet.rowsBetween(this.top, this.bottom);
    this.#widths = sheet.names.map((name, column) =>
      Math.min(240, Math.max(this.#widths[column] ?? 60, fit(name), ...rows.map(row => fit(sheet.text(row, column))))));
    const scrollable = this.#lastTop * this.#scrollPerRow;
    this.extent.style.height = `${(this.height + 1) * ROW_HEIGHT + scrollable}px`;
    this.edges = [Math.round(Math.max(46, fit(`${sheet.rowAt(sheet.length)}`)))];
    const needed = this.#widths.reduce((sum, width) => sum + width, this.edges[0]);
    const spare = Math.max(0, this.scroller.clientWidth - needed) / this.#widths.length;
    let edge = this.edges[0];
    for (const width of this.#widths) this.edges.push(Math.round((edge += width + spare)));
    this.extent.style.width = `${this.edges.at(-1)}px`;
    const scrollbar = this.scroller.offsetHeight - this.scroller.clientHeight;
    this.scroller.style.height = `${(this.height + 1) * ROW_HEIGHT + scrollbar}px`;
  }

  draw(cursor, selection) {
    this.measure();
    const { sheet, edges } = this, { scrollLeft, clientWidth } = this.scroller;
    const columns = range(this.#columnAt(scrollLeft + edges[0]), this.#columnAt(scrollLeft + clientWidth));
    const inRows = position => selection.top <= position && position <= selection.bottom;
    const inColumns = column => selection.left <= column && column <= selection.right;

    const header = this.#line(1, box("columnheader", "Row"), columns, column => {
      const cell = box("columnheader", sheet.names[column]);
      cell.classList.toggle("km-within", inColumns(column));
      return cell;
    });
    const lines = range(this.top, this.bottom).map(position => {
      const row = sheet.rowAt(position), isSpare = position === sheet.length;
      const number = box("rowheader", isSpare ? "+" : `${row}`, sheet.mark(row));
      if (isSpare) number.title = number.ariaLabel = "Type here to add a row";
      number.classList.toggle("km-within", inRows(position));
      return this.#line(position + 2, number, columns, column => {
        const cell = box("gridcell", sheet.text(row, column) ?? "…", sheet.mark(row, column));
        cell.id = cellId(row, column);
        cell.ariaSelected = inRows(position) && inColumns(column);
        cell.classList.toggle("km-changed", row <= sheet.lastInFile && sheet.isChanged(row, column));
        cell.classList.toggle("km-cursor", position === cursor.position && column === cursor.column);
        return cell;
      });
    });
    this.rows.ariaRowCount = sheet.length + 2;
    this.rows.ariaColCount = sheet.names.length + 1;
    this.rows.replaceChildren(header, ...lines);

    const width = edges[cursor.column + 1] - edges[cursor.column];
    Object.assign(this.entry.style, {
      top: `${(clamp(cursor.position - this.top, 0, this.height - 1) + 1) * ROW_HEIGHT}px`,
      left: `${clamp(edges[cursor.column] - scrollLeft, edges[0], clientWidth - width)}px`,
      width: `${width}px`,
    });
  }

  #columnAt(x) {
    return clamp(this.edges.findLastIndex(edge => edge <= x), 0, this.sheet.names.length - 1);
  }

  #line(index, first, columns, cellFor) {
    const { edges } = this, line = box("row", ""), cells = columns.map(cellFor);
    line.ariaRowIndex = index;
    first.ariaColIndex = 1;
    first.style.width = `${edges[0]}px`;
    columns.forEach((column, place) => {
      cells[place].ariaColIndex = column + 2;
      cells[place].style.width = `${edges[column + 1] - edges[column]}px`;
    });
    cells[0].style.marginLeft = `${edges[columns[0]] - edges[0]}px`;
    line.append(first, ...cells);
    return line;
  }
}

const cellId = (row, column) => `km-cell-${row}-${column}`;

function box(role, text, fault) {
  const element = Object.assign(document.createElement("div"), { role, textContent: text.slice(0, 300) });
  if (fault) element.ariaInvalid = true;
  if (fault || text.length > 20) element.title = fault ?? text.slice(0, 1000);
  return element;
}
