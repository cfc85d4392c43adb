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
        plain = {vocabulary.plain(text) for text in layout.labels}
        self.says_rate = self.marking(lambda text: _says_only(words.RATE, text, plain))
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
    found = {text for text in times_seen if _says_only(words.SUMMARY, text, plain)}
    named = [text for text, _ in times_seen.most_common() if text]
    if len(found) == len(named):
        found -= set(named[:1])
    return np.array([text in found for text in texts])


def _says_only(kind: vocabulary.Vocabulary, text: str, labels: set[str]) -> bool:
    """'Total users' and 'Jan %' say no more than their kind. 'Total Care' and '10% off' do."""
    if not kind.within(text):
        return False
    if (rest := kind.removed_from(text)) in labels:
        return True
    fillers = (words.OF_A_SUMMARY, words.SUMMARY, words.RATE, words.HEADS, vocabulary.PEOPLE)
    for filler in (*fillers, vocabulary.STILL_THERE, vocabulary.LEAVING):
        rest = filler.removed_from(rest)
    start = start_times.readings_of([rest])[0][0]
    return not rest or (start is not None and start.grain != "number")
