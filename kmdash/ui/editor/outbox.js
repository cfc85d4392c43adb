// Holds each patch, across pages and reloads, until the server says that it has applied it.

const STORED_AS = "kmdash unsent edits";
const QUIET_MS = 200;
const LONGEST_HOLD_MS = 1500;
const RESEND_MS = 3000;

class Outbox extends EventTarget {
  patches = [];
  /** Whether a message has gone unanswered. */
  isLate = false;
  #link = null;
  #timer = null;
  #heldSince = null;

  constructor() {
    super();
    try {
      this.patches = JSON.parse(sessionStorage.getItem(STORED_AS)) ?? [];
    } catch {
      // Storage is switched off, so the prompt on leaving is the only guard.
    }
    this.lastNumber = this.patches.at(-1)?.number ?? 0;
  }

  /** Whether the server has yet to see some patch. */
  get isBehind() {
    return this.patches.some(patch => patch.number > (this.#link?.seen ?? 0));
  }

  waitingFor(table) {
    return this.patches.filter(patch => patch.table === table);
  }

  /** Each message makes the server read the table again, so a burst of typing goes as one. */
  add(patch) {
    this.patches.push({ ...patch, number: ++this.lastNumber });
    this.#store();
    this.#heldSince ??= performance.now();
    this.#sendIn(Math.min(QUIET_MS, this.#heldSince + LONGEST_HOLD_MS - performance.now()));
  }

  /** Send what is being held, so that it travels ahead of a click elsewhere. */
  hurry() {
    if (this.#heldSince !== null) this.send();
  }

  send() {
    this.#heldSince = null;
    if (!this.#link || !this.patches.length) return;
    // The time makes a repeated message differ from the last.
    this.#link.post({ to: this.#link.address, patches: this.patches, at: Date.now() });
    this.#sendIn(RESEND_MS);
  }

  receive({ address, seen, applied }, post) {
    const isNewServer = address !== this.#link?.address;
    if (isNewServer || seen > this.#link.seen) this.isLate = false;
    this.#link = { address, seen, post };
    this.patches = this.patches.filter(patch => patch.number > (applied[patch.table] ?? 0));
    this.#store();
    if (isNewServer) this.send();
    this.dispatchEvent(new Event("change"));
  }

  #sendIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (!this.isBehind) return;
      this.isLate ||= this.#heldSince === null;
      this.send();
      this.dispatchEvent(new Event("change"));
    }, delay);
  }

  #store() {
    try {
      sessionStorage.setItem(STORED_AS, JSON.stringify(this.patches));
    } catch {
      // Full or switched off. The patches are still sent, and leaving still asks.
    }
  }
}

const outbox = new Outbox();
