// Asks the server for the rows around those in sight, those selected for copying, and the download.

class Requests {
  /** Names the download that is awaited, if one is. */
  download = null;
  #data;
  #post;
  #unanswered = null;

  constructor(sheet, view) {
    this.sheet = sheet;
    this.view = view;
  }

  get opening() { return this.#data.opening; }

  receive(data, post) {
    [this.#data, this.#post, this.#unanswered] = [data, post, null];
    if (!data.download || data.download.request !== this.download) return;
    this.download = null;
    // Relative to the page, so that it also holds under a server's base path.
    Object.assign(document.createElement("a"), { href: `.${data.download.path}`, download: "" }).click();
  }

  /** Sends nothing while the server has given, or is about to give, all that is needed. */
  send({ top, bottom }) {
    const { sheet, view } = this, asked = this.#unanswered;
    const around = reach => sheet.rowsBetween(Math.max(0, view.top - reach), view.bottom + reach);
    const canCopy = (bottom - top) * sheet.names.length < MOST_CELLS_AT_ONCE;
    const toCopy = canCopy ? sheet.rowsBetween(top, bottom).filter(row => !sheet.isFetched(row)) : [];
    const download = outbox.waitingFor(sheet.table).length ? null : this.download;
    if (covers(this.#data.window, around(view.height)) && !toCopy.length && !download) return;
    if (asked && covers(asked.window, around(0)) && asked.download === download) return;
    const wanted = [...spansOf(around(this.#data.rowsAtOnce >> 1)), ...spansOf(toCopy)];
    this.#unanswered = { opening: this.opening, window: wanted, download, at: Date.now() };
    this.#post(this.#unanswered);
  }
}

const covers = (spans, rows) => rows.every(row => spans.some(([first, last]) => first <= row && row <= last));
