"""Keeper: the analysis that is open in one tab, written to the store whenever it changes."""

import logging
from threading import Event, Lock, Thread
from typing import Literal

from kmcore import DataError
from kmdash.analysis.keeping.store import Slot, Store, new_id
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.analysis.settings import Analysis

Status = Literal["ready", "keeping", "kept", "unkept"]

_writing: set["Keeper"] = set()


class Keeper:
    def __init__(self, analysis: Analysis, store: Store | None, has_copy: bool = False) -> None:
        """Nothing is written before the first `keep`."""
        self.analysis, self.store = analysis, store
        self.slot = Slot(new_id())
        self.copy = analysis if has_copy else None
        """A state that the user has elsewhere: a sample, an uploaded file or a saved one."""
        self.became_copy = False
        """Another tab changed the analysis first, so this one went on under a new id."""
        self._sample = analysis if _is_sample(analysis) else None
        self._written: Analysis | None = None
        self._failure = ""
        self._lock, self._idle = Lock(), Event()
        self._idle.set()

    @classmethod
    def reopen(cls, store: Store, id: str) -> "Keeper":
        finish_writing(store)
        analysis, slot = store.read(id)
        keeper = cls(analysis, store)
        keeper.slot, keeper._written = slot, analysis
        return keeper

    @property
    def was_kept(self) -> bool:
        return self._written is not None

    @property
    def is_writing(self) -> bool:
        return not self._idle.is_set()

    @property
    def is_untouched_sample(self) -> bool:
        return not self.was_kept and _same_work(self.analysis, self._sample)

    @property
    def problem(self) -> str:
        """Why the work is not kept, although it should be."""
        if not (self.store and self.store.is_keeping):
            return ""
        if not self.is_writing and self.was_kept and not self.store.has(self.slot.id):
            return self._failure or "It was deleted elsewhere. Any change here keeps it again."
        return self._failure

    @property
    def status(self) -> Status:
        is_writing = self.is_writing  # First, since the write may end in a failure.
        if not (self.store and self.store.is_keeping) or self.problem:
            return "unkept"
        if is_writing:
            return "keeping"
        return "kept" if self.was_kept else "ready"

    @property
    def is_at_risk(self) -> bool:
        """Whether work would be lost if the tab closed. A write under way outlives the tab."""
        if self.status != "unkept" or _same_work(self.analysis, self.copy):
            return False
        is_on_disk = self.store and self.store.has(self.slot.id)
        return not (is_on_disk and _same_work(self.analysis, self._written))

    def has_same_work(self, other: Analysis) -> bool:
        return _same_work(self.analysis, other)

    def keep(self, analysis: Analysis) -> None:
        """Returns at once. Changes that come during a write are written together after it."""
        with self._lock:
            self.analysis = analysis
            if not (self.store and self.store.is_keeping) or self.is_untouched_sample:
                self._failure = ""
            elif not self.is_writing:
                self._idle.clear()
                _writing.add(self)
                Thread(target=self._write_until_current, args=[self.store], daemon=False).start()

    def wait(self) -> None:
        self._idle.wait()

    def _write_until_current(self, store: Store) -> None:
        while True:
            analysis = self.analysis
            self._failure = self._write(store, analysis)
            with self._lock:
                if analysis is self.analysis:
                    _writing.discard(self)
                    self._idle.set()
                    return

    def _write(self, store: Store, analysis: Analysis) -> str:
        """Gives the reason if it fails."""
        if analysis is self._written or not store.is_keeping:
            return ""
        try:
            slot = store.write(self.slot, analysis, not _same_work(analysis, self._written))
        except DataError as error:
            return str(error)
        except Exception:  # The page must hear of it, and nobody may wait for ever.
            logging.getLogger(__name__).exception("Could not keep an analysis")
            return "An unexpected error is in the server's log."
        self.became_copy |= slot.id != self.slot.id
        self.slot, self._written = slot, analysis
        return ""


def finish_writing(store: Store) -> None:
    """Wait for all of a browser's tabs, among them the one that has just been reloaded."""
    for keeper in _writing.copy():
        if keeper.store == store:
            keeper.wait()


def _same_work(analysis: Analysis, other: Analysis | None) -> bool:
    """Looking at another page or question is no work."""
    return other is not None and _work_in(analysis) == _work_in(other)


def _work_in(analysis: Analysis) -> Analysis:
    return analysis.set("page", "").set("question", None)


def _is_sample(analysis: Analysis) -> bool:
    source = analysis.data.source
    if source.name not in SAMPLES:
        return False
    original = sample(source.name)
    return original.data.source.data == source.data and _same_work(
        analysis, original.set("source", source)
    )
