// The cursor, the selection and what can be done with them.
// One text box keeps the focus throughout, and every key is dealt with before the next one comes.
// Only drawing waits, so a busy page can show a key late but cannot lose or misplace it.

const IDLE_TEXT = " "; // Safari copies only while something is selected.

class Grid {
  cursor = { position: 0, column: 0 };
  /** The selection's corner opposite the cursor. */
  corner = this.cursor;
  /** Whether the selection was made on the row numbers. */
  wholeRows = false;
  /** "typing" replaces the cell and arrows confirm it. In "changing" they move the caret. */
  mode = null;
  /** The column in which a series of Tabs began, to which Enter returns. */
  tabbedFrom = null;
  #notice = "";
  #frame = null;

  constructor(data) {
    this.sheet = new Sheet(data);
    this.view = new View(this.sheet);
    this.requests = new Requests(this.sheet, this.view);
    this.#closeEntry();
  }

  receive(data, post) {
    this.sheet.receive(data);
    this.requests.receive(data, post);
    [this.cursor, this.corner] = [this.#within(this.cursor), this.#within(this.corner)];
    this.redraw();
  }

  get selection() {
    const { cursor, corner } = this;
    return {
      top: Math.min(cursor.position, corner.position), bottom: Math.max(cursor.position, corner.position),
      left: Math.min(cursor.column, corner.column), right: Math.max(cursor.column, corner.column),
    };
  }

  get lastColumn() { return this.sheet.names.length - 1; }

  moveTo(place) {
    this.confirm();
    this.cursor = this.corner = this.#within({ ...this.cursor, ...place });
    [this.wholeRows, this.tabbedFrom, this.#notice] = [false, null, ""];
    this.view.reveal(this.cursor);
    this.redraw();
  }

  extendTo(place, reveal = true) {
    this.confirm();
    this.corner = this.#within({ ...this.corner, ...place });
    if (reveal) this.view.reveal(this.wholeRows ? { ...this.corner, column: 0 } : this.corner);
    this.redraw();
  }

  selectRows(first, last) {
    this.moveTo({ position: first, column: 0 });
    this.wholeRows = true;
    this.extendTo({ position: last, column: this.lastColumn }, false);
  }

  openEntry(mode) {
    const { entry } = this.view;
    if (mode === "changing") {
      const text = this.sheet.text(this.sheet.rowAt(this.cursor.position), this.cursor.column);
      if (text === undefined) return;
      entry.value = text;
      entry.setSelectionRange(text.length, text.length);
    }
    [this.mode, this.corner, this.wholeRows, this.#notice] = [mode, this.cursor, false, ""];
    entry.classList.add("km-open");
    this.view.reveal(this.cursor);
    this.redraw();
  }

  confirm() {
    if (!this.mode) return;
    const text = this.view.entry.value, { position, column } = this.cursor;
    if (text.trim() || position < this.sheet.length) this.sheet.write(position, column, [[text]]);
    this.#closeEntry();
  }

  cancel() { this.#closeEntry(); }

  clear() {
    const { top, left, right } = this.selection;
    const rows = this.#selectedRows(right - left + 1);
    if (rows) this.sheet.write(top, left, rows.map(() => range(left, right).fill("")));
    this.redraw();
  }

  /** The selection as clipboard text, or null with the reason shown. */
  copied() {
    const { left, right } = this.selection, rows = this.#selectedRows(this.sheet.names.length);
    if (!rows) return null;
    if (!rows.every(row => this.sheet.isFetched(row))) {
      this.say("Nothing was copied: some of these rows are still on their way. Try again in a moment.");
      return null;
    }
    return toClipboard(rows.map(row => range(left, right).map(column => this.sheet.text(row, column))));
  }

  paste(text) {
    const { sheet } = this;
    let lines = fromClipboard(text), { top, left, right } = this.selection, notice = "";
    const isOneCell = lines.length === 1 && lines[0].length === 1;
    if (isOneCell) {
      const rows = this.#selectedRows(right - left + 1);
      if (!rows) return;
      if (rows.length) lines = rows.map(() => range(left, right).fill(lines[0][0]));
    }
    const isEmpty = down => range(left, this.lastColumn).every(column => sheet.text(sheet.rowAt(top + down), column) === "");
    const onCohortNames = left === 0 && sheet.periods?.first === 1 && !isOneCell;
    if (onCohortNames && beginWithCounts(lines) && lines.every((_, down) => isEmpty(down))) {
      left = 1;
      notice = `These look like counts and not cohort names, so they begin under “${sheet.names[left]}”.`;
    }
    const room = sheet.names.length - left;
    lines = lines.map(line => line.slice(0, Math.max(room, line.findLastIndex(cell => cell.trim()) + 1)));
    const width = lines.reduce((most, line) => Math.max(most, line.length), 0);
    if (lines.length * width > MOST_CELLS_AT_ONCE) {
      return this.say(`Nothing was pasted: that is over ${MOST_CELLS_AT_ONCE.toLocaleString("en")} cells. Upload it as a file.`);
    }
    const periods = width > room ? sheet.morePeriods(width - room) : [];
    if (!periods) {
      return this.say(`Nothing was pasted: that is ${width} columns wide, and there is room for ${room}. ` +
        "For a whole table, use Paste in the side panel.");
    }
    sheet.write(top, left, lines, periods);
    this.moveTo({ position: top, column: left });
    this.extendTo({ position: top + lines.length - 1, column: left + width - 1 }, false);
    if (periods.length) notice += ` Periods were added up to “${periods.at(-1)}”.`;
    this.say(notice.trim());
  }

  undo() { this.#show(this.sheet.undo()); }
  redo() { this.#show(this.sheet.redo()); }

  addRow() {
    this.sheet.write(this.sheet.length, 0, [[]]);
    this.moveTo({ position: this.sheet.length - 1, column: 0 });
  }

  deleteRows() {
    const rows = this.#selectedRows(1);
    if (!rows?.length) return;
    this.sheet.deleteRows(rows);
    this.moveTo({ position: this.selection.top });
    this.say(rows.length > 1 ? `${rows.length.toLocaleString("en")} rows were deleted.` : `Row ${rows[0]} was deleted.`);
  }

  addPeriod() {
    this.sheet.write(0, 0, [], this.sheet.morePeriods(1));
    this.moveTo({ position: 0, column: this.lastColumn });
  }

  goToRow(typed) {
    const digits = typed.replace(/[,.'\s](?=\d{3})/g, "").trim();
    if (!/^\d+$/.test(digits)) return this.say("Give a row's number, like 120.");
    const position = this.sheet.positionOf(+digits);
    this.view.scrollToRow(position - 2);
    this.moveTo({ position });
    if (this.sheet.rowAt(position) !== +digits) this.say(`There is no row ${digits}.`);
  }

  reset() {
    this.sheet.reset();
    this.moveTo({});
    this.say("All edits were removed. Undo brings them back.");
  }

  download() {
    this.requests.download = `${Date.now()}`;
    outbox.hurry();
    this.redraw();
  }

  say(notice) {
    this.#notice = notice;
    this.redraw();
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (!this.view.root.isConnected) return;
      this.view.draw(this.cursor, this.selection);
      this.#describe();
      this.requests.send(this.selection);
    });
  }

  #within({ position, column }) {
    return { position: clamp(position, 0, this.sheet.length), column: clamp(column, 0, this.lastColumn) };
  }

  #closeEntry() {
    const { entry } = this.view;
    this.mode = null;
    entry.classList.remove("km-open");
    entry.value = IDLE_TEXT;
    entry.setSelectionRange(0, IDLE_TEXT.length);
    this.redraw();
  }

  /** Their numbers, without the spare row. Null, with the reason shown, if there are too many. */
  #selectedRows(cellsEach) {
    const { top } = this.selection, bottom = Math.min(this.selection.bottom, this.sheet.length - 1);
    const most = Math.floor(MOST_CELLS_AT_ONCE / cellsEach);
    if (bottom - top < most) return this.sheet.rowsBetween(top, bottom);
    this.say(`Nothing was done. Select at most ${most.toLocaleString("en")} rows at a time.`);
    return null;
  }

  /** Go to the first place that an undo or a redo changed. */
  #show(patch) {
    if (!patch) return;
    const [row, name] = patch.cells[0] ?? patch.rows[0] ?? [];
    const column = this.sheet.names.indexOf(name);
    this.moveTo({ ...(row && { position: this.sheet.positionOf(row) }), ...(column >= 0 && { column }) });
  }

  #describe() {
    const { sheet, cursor, selection, view: { tools, entry, status } } = this;
    const row = sheet.rowAt(cursor.position);
    entry.ariaLabel = `${sheet.names[cursor.column]}, row ${row}`;
    if (this.mode) entry.removeAttribute("aria-activedescendant");
    else entry.setAttribute("aria-activedescendant", cellId(row, cursor.column));

    const fault = sheet.mark(row, cursor.column) ?? sheet.mark(row);
    let text = this.#notice || fault || "";
    if (this.requests.download) text = "Preparing the download…";
    if (outbox.isLate) text = "Waiting for the server. Your latest edits are held in this tab until it answers.";
    if (status.textContent !== text) status.textContent = status.title = text;
    status.classList.toggle("km-fault", text === fault || text.startsWith("Nothing"));
    this.view.root.classList.toggle("km-sending", outbox.isBehind);

    tools.undo.disabled = !sheet.canUndo && !this.mode;
    tools.redo.disabled = !sheet.canRedo;
    tools.reset.disabled = !sheet.isEdited;
    tools.deleteRows.disabled = selection.top === sheet.length;
    tools.deleteRows.textContent = selection.bottom > selection.top ? "Delete rows" : "Delete row";
    tools.addPeriod.hidden = !sheet.morePeriods(1);
  }
}
