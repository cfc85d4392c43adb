// The table as the browser knows it: the file's rows seen so far, and all edits on top of them.
// A row is named by its number, as on the server. A position counts the rows shown, from 0.

const MOST_CELLS_AT_ONCE = 200_000;
const MOST_CELLS_HELD = 1_000_000;

class Sheet {
  #texts = new Map();
  #marks = new Map();
  #undone = [];
  #done = [];
  #lastSent = 0;
  #spans = [];
  #firstFree = 0;

  constructor(data) {
    ({ table: this.table, names: this.fileNames, spans: this.fileSpans, periods: this.periods } = data);
    this.lastInFile = this.fileSpans.at(-1)?.[1] ?? 0;
    this.receive(data);
  }

  /** The server's edits and marks count only once it has caught up with the typing. */
  receive({ address, texts, edits, applied, marks }) {
    if (this.#texts.size * this.fileNames.length > MOST_CELLS_HELD) this.#texts.clear();
    for (const [row, cells] of texts) this.#texts.set(row, cells);
    if (address === this.address && applied < this.#lastSent) return;
    this.address = address;
    this.#adopt(edits);
    this.#marks = new Map(marks.map(([row, name, reason]) => [placeKey(row, name), reason]));
    const waiting = outbox.waitingFor(this.table).filter(patch => patch.number > applied);
    for (const patch of waiting) this.#apply(patch);
    this.#lastSent = waiting.at(-1)?.number ?? 0;
  }

  get canUndo() { return this.#done.length > 0; }
  get canRedo() { return this.#undone.length > 0; }
  get isEdited() { return this.cells.size + this.added.size + this.deleted.size + this.columns.length > 0; }

  /** Past the end, the number that a new row there would get. */
  rowAt(position) {
    if (position >= this.length) return this.#firstFree + position - this.length;
    const span = lastWhere(this.#spans, ({ start }) => start <= position);
    return span.first + position - span.start;
  }

  rowsBetween(top, bottom) {
    return range(top, bottom).map(position => this.rowAt(position));
  }

  /** Where this row is, or else the nearest one before it. */
  positionOf(row) {
    const span = lastWhere(this.#spans, ({ first }) => first <= row);
    return span ? span.start + Math.min(row, span.last) - span.first : 0;
  }

  /** Undefined while the row has not been fetched. */
  text(row, column) {
    return this.cells.get(row)?.get(this.names[column]) ?? this.#fileText(row, column);
  }

  isFetched(row) { return row > this.lastInFile || this.#texts.has(row); }
  isChanged(row, column) { return this.cells.get(row)?.has(this.names[column]) ?? false; }

  /** Why a cell is at fault or, without a column, why its row is. */
  mark(row, column) {
    return this.#marks.get(placeKey(row, this.names[column] ?? null));
  }

  /** The names of `count` further periods, or null where the table cannot take them. */
  morePeriods(count) {
    if (!this.periods || this.names.length + count > this.periods.mostColumns) return null;
    const { next, step } = this.periods;
    const taken = new Set(this.names), names = [];
    for (let ahead = 0; names.length < count; ahead += step) {
      const name = next.replace(/\d+/, digits => String(+digits + ahead).padStart(digits.length, "0"));
      if (!taken.has(name)) names.push(name);
    }
    return names;
  }

  /** Write lines of texts from a place on, adding rows as needed and then these columns. */
  write(position, column, lines, newColumns = []) {
    const names = [...this.names, ...newColumns];
    const patch = { cells: [], rows: [] };
    if (newColumns.length) patch.columns = [...this.columns, ...newColumns];
    lines.forEach((line, down) => {
      const row = this.rowAt(position + down);
      if (position + down >= this.length) patch.rows.push([row, true]);
      line.forEach((typed, across) => {
        const name = names[column + across], text = typed.trim().toWellFormed();
        const edit = text === this.#fileText(row, column + across) ? null : text;
        if (edit !== (this.cells.get(row)?.get(name) ?? null)) patch.cells.push([row, name, edit]);
      });
    });
    this.#do(patch);
  }

  deleteRows(rows) {
    this.#do({ rows: rows.map(row => [row, false]), cells: this.#withoutEdits(rows) });
  }

  reset() {
    const rows = [...[...this.added].map(row => [row, false]), ...[...this.deleted].map(row => [row, true])];
    this.#do({ rows, cells: this.#withoutEdits([...this.cells.keys()]), columns: [] });
  }

  /** Both give the patch that was applied, if there was one. */
  undo() { return this.#step(this.#done, this.#undone); }
  redo() { return this.#step(this.#undone, this.#done); }

  #fileText(row, column) {
    return row > this.lastInFile || column >= this.fileNames.length ? "" : this.#texts.get(row)?.[column];
  }

  #withoutEdits(rows) {
    return rows.flatMap(row => [...(this.cells.get(row)?.keys() ?? [])].map(name => [row, name, null]));
  }

  #do(patch) {
    if (!patch.cells.length && !patch.rows.length && !patch.columns) return;
    this.#done.push(this.#send(patch));
    this.#undone = [];
  }

  #step(from, to) {
    const patch = from.pop();
    if (patch) to.push(this.#send(patch));
    return patch;
  }

  /** Gives the patch that takes this one back. */
  #send(patch) {
    const opposite = {
      cells: patch.cells.map(([row, name]) => [row, name, this.cells.get(row)?.get(name) ?? null]),
      rows: patch.rows.map(([row, isThere]) => [row, !isThere]),
      columns: patch.columns && this.columns,
    };
    this.#apply(patch);
    outbox.add({ ...patch, table: this.table });
    this.#lastSent = outbox.lastNumber;
    return opposite;
  }

  #apply({ cells, rows, columns }) {
    for (const [row, isThere] of rows) {
      if (row > this.lastInFile) this.added[isThere ? "add" : "delete"](row);
      else this.deleted[isThere ? "delete" : "add"](row);
    }
    for (const [row, name, text] of cells) {
      const texts = this.cells.get(row) ?? new Map();
      if (text === null) texts.delete(name);
      else texts.set(name, text);
      if (texts.size) this.cells.set(row, texts);
      else this.cells.delete(row);
      this.#marks.delete(placeKey(row, name));
    }
    this.columns = columns ?? this.columns;
    if (rows.length || columns) this.#layOut();
  }

  #adopt({ cells, added, deleted, columns }) {
    this.cells = new Map(cells.map(([row, texts]) => [row, new Map(texts)]));
    this.added = new Set(added);
    this.deleted = new Set(deleted);
    this.columns = columns;
    this.#layOut();
  }

  #layOut() {
    this.names = [...new Set([...this.fileNames, ...this.columns])];
    this.length = 0;
    this.#spans = [];
    const keep = (first, last) => {
      if (first > last) return;
      this.#spans.push({ first, last, start: this.length });
      this.length += last - first + 1;
    };
    const all = [...this.fileSpans, ...spansOf(Float64Array.from(this.added).sort())];
    const gone = Float64Array.from(this.deleted).sort();
    let next = 0;
    for (let [first, last] of all) {
      for (; gone[next] <= last; next++) {
        keep(first, gone[next] - 1);
        first = Math.max(first, gone[next] + 1);
      }
      keep(first, last);
    }
    this.#firstFree = (all.at(-1)?.[1] ?? 1) + 1;
  }
}

const placeKey = (row, name) => (name === null ? `${row}` : `${row} ${name}`);
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, step) => first + step);
const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(value, highest));

/** Ascending numbers as [first, last] of each unbroken run. */
function spansOf(numbers) {
  const spans = [];
  for (const number of numbers) {
    if (spans.at(-1)?.[1] === number - 1) spans.at(-1)[1] = number;
    else spans.push([number, number]);
  }
  return spans;
}

/** The last item that passes a test which only the leading items pass. */
function lastWhere(items, passes) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return items[low - 1];
}
