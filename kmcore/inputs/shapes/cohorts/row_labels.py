"""What the labels suggest about which rows of a cohort table are not cohorts."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from kmcore.arrays import Bools
from kmcore.inputs.shapes.cohorts import start_times, words
from kmcore.inputs.shapes.cohorts.layout import Layout, is_blank
from kmcore.inputs.shapes.cohorts.order import says_earlier
from kmcore.inputs.text import vocabulary


class RowLabels:
    def __init__(self, layout: Layout) -> None:
        self._columns = [layout.labels, *layout.traits.values()]
        self.starts = start_times.readings_of(layout.labels)[0]
        is_main = np.array(start_times.of_main_kind(self.starts))
        self.is_blank = self.marking(is_blank)
        self.says_summary = np.any([_summaries(texts) for texts in self._columns], axis=0)
        self.says_rate = self.marking(words.RATE.within)
        hints = self.marking(words.SUMMARY.within) | self.says_summary
        judged = ~(hints | self.says_rate | [is_blank(label) for label in layout.labels])
        is_main &= judged
        is_any_time = judged & [start is not None for start in self.starts]
        is_timed = is_main.sum() > 1 and 2 * is_any_time.sum() >= judged.sum()
        self.is_time: Bools = is_main & is_timed
        """The label is a time like most of the others."""
        self.is_earlier: Bools = self._earlier(layout.labels) if is_timed else is_main & False
        """The label stands for those who started before the other cohorts."""
        self.is_unlike: Bools = hints | self.says_rate | (judged & ~is_main & is_timed)
        """The label is of another kind than the cohorts' are."""

    def marking(self, test: Callable[[str], bool]) -> Bools:
        """The rows with a label or group that passes a test which others in its column fail."""
        found = np.zeros(len(self._columns[0]), bool)
        for texts in self._columns:
            passing = {text for text in set(texts) if test(text)}
            if passing and len(passing) < len(set(texts)):
                found |= [text in passing for text in texts]
        return found

    def _earlier(self, labels: list[str]) -> Bools:
        first = min(s.at for s, timed in zip(self.starts, self.is_time, strict=True) if s and timed)
        return np.array(
            [
                not timed
                and (start.has_year and start.at < first - 27 if start else says_earlier(text))
                for text, start, timed in zip(labels, self.starts, self.is_time, strict=True)
            ]
        )


def _summaries(texts: list[str]) -> Bools:
    """'Total', 'Q1 total' and 'Basic total' say so. 'All users' does only beside other values."""
    times_seen = Counter(texts)
    plain = {vocabulary.plain(text) for text in times_seen}

    def says_so(text: str) -> bool:
        if not words.SUMMARY.within(text):
            return False
        if (rest := words.SUMMARY.removed_from(text)) in plain:
            return True
        for filler in (
            words.OF_A_SUMMARY,
            words.RATE,
            vocabulary.PEOPLE,
            vocabulary.STILL_THERE,
            words.HEADS,
        ):
            rest = filler.removed_from(rest)
        return not rest or start_times.readings_of([rest])[0][0] is not None

    found = set(filter(says_so, times_seen))
    named = [text for text, _ in times_seen.most_common() if text]
    if len(found) == len(named):
        found -= set(named[:1])
    return np.array([text in found for text in texts])
