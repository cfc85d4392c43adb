"""Cox's model of the columns of a frame, taken as they are."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Floats, Ints
from kmcore.checks import as_amounts, refuse, require_length, shown
from kmcore.compare.significance import ChiSquare
from kmcore.construct import checked_rows
from kmcore.counts import TIE_TOLERANCE
from kmcore.errors import DataError
from kmcore.estimate import z_score
from kmcore.immutable import Immutable
from kmcore.labels import MISSING
from kmcore.regression.design import Design, Term
from kmcore.regression.newton import RunawayError, solve

MAX_FEATURES = 500
COLLINEAR = "It is constant, or is determined by the columns before it."
SEPARATING = "It separates those who left from the others, so its ratio is 0 or infinite."


class _Coding(NamedTuple):
    """How a column becomes features: a number less its mean, or a 0 or 1 for each later label."""

    column: Any
    mean: float = 0.0
    labels: tuple[str, ...] = ()

    @property
    def features(self) -> tuple[str, ...]:
        return self.labels[1:] if self.labels else ("",)

    def of_numbers(self, numbers: Floats) -> Term:
        return Term((numbers - self.mean)[None])

    def of_codes(self, codes: Ints) -> Term:
        return Term(np.eye(len(self.labels))[1:], codes)

    def term(self, traits: pd.DataFrame) -> Term:
        """The features of people who were not in the fit."""
        if self.column not in traits:
            raise DataError(f"traits has no column '{self.column}', which the model uses.")
        if not self.labels:
            return self.of_numbers(_numbers(traits[self.column]))
        codes, labels = _labels(traits[self.column])
        if unknown := [label for label in labels if label not in self.labels]:
            raise DataError(
                f"The model saw nobody whose {self.column} is '{unknown[0]}'. "
                f"It knows: {', '.join(self.labels[:30])}."
            )
        return self.of_codes(np.array([self.labels.index(label) for label in labels], int)[codes])


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel(Immutable):
    """A fitted Cox model."""

    features: list[tuple[Any, str]]
    """Each ratio's column and label. The label of a number is empty."""
    log_ratios: Floats
    covariance: Floats
    left_out: dict[str, str]
    """Each column, or "column: label", that has no ratio, and why."""
    _codings: list[_Coding]
    _coefficients: Floats
    _offset: float
    _time: Floats
    _hazard: Floats
    _last_time: float

    def __repr__(self) -> str:
        notes = [f"Left out: {name}. {reason}" for name, reason in self.left_out.items()]
        return "\n".join([self.to_frame().to_string(index=False), *notes])

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """The hazard ratios: for one more of a number, or for a label against the first.

        Parameters
        ----------
        level
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        A frame of column, label, ratio, lower, upper and p_value.

        Examples
        --------
        >>> model = cox({"plan": ["a", "b", "a", "b"]}, [1, 2, 3, 4], [1, 1, 1, 1])
        >>> model.to_frame().round(2).to_numpy().tolist()
        [['plan', 'b', 0.39, 0.03, 4.44, 0.45]]
        """
        std_err = np.sqrt(np.diag(self.covariance))
        margin = z_score(level) * std_err
        with np.errstate(over="ignore"):
            return pd.DataFrame(self.features, columns=["column", "label"]).assign(
                ratio=np.exp(self.log_ratios),
                lower=np.exp(self.log_ratios - margin),
                upper=np.exp(self.log_ratios + margin),
                p_value=[ChiSquare(z**2, 1).p_value for z in self.log_ratios / std_err],
            )

    def survival(self, traits: Any, times: ArrayLike) -> Floats:
        """The chance that people with these traits are still there.

        Parameters
        ----------
        traits
            A frame with the model's columns, and a row for each person.
        times
            The times, in the unit of the durations.

        Returns
        -------
        A row for each person and a column for each time. It is NaN after the longest duration.

        Examples
        --------
        >>> model = cox({"plan": ["a", "b", "a", "b"]}, [1, 2, 3, 4], [1, 1, 1, 1])
        >>> model.survival({"plan": ["a", "b"]}, [1, 2]).round(2).tolist()
        [[0.7, 0.4], [0.87, 0.7]]
        """
        traits, times = _frame(traits), as_amounts("times", np.atleast_1d(times))
        design = Design([coding.term(traits) for coding in self._codings], len(traits))
        seen = np.searchsorted(self._time * (1 - TIE_TOLERANCE), times, side="right")
        followed = times * (1 - TIE_TOLERANCE) <= self._last_time
        with np.errstate(divide="ignore", over="ignore"):
            log_hazard = np.log(np.where(followed, np.append(0, self._hazard)[seen], np.nan))
            predictor = design.times(self._coefficients) - self._offset
            return np.asarray(np.exp(-np.exp(predictor[:, None] + log_hazard)))


def cox(
    traits: Any,
    duration: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
) -> CoxModel:
    """Fit Cox's proportional hazards model, with Efron's handling of ties.

    Parameters
    ----------
    traits
        A frame with a row for each person. Numbers enter as they are, and none may be missing. A
        text column's first label in sort order is its reference, and its blanks form "(missing)".
    duration
        How long each person was followed, 0 or more.
    event
        True or 1 if the person left then, and false or 0 if they were still there (censored).
    entry
        The time after which each person was first seen. By default, everyone is seen from 0.
    count
        How many people each row stands for. By default, one.

    Returns
    -------
    The model. Its `left_out` names what is collinear or separating, and so has no ratio.

    Examples
    --------
    >>> traits = pd.DataFrame({"seats": [1, 4, 2, 3, 9], "pairs": [2, 8, 4, 6, 18]})
    >>> model = cox(traits, [1, 2, 3, 4, 5], [1, 1, 1, 1, 0])
    >>> model.to_frame()["ratio"].round(2).tolist(), list(model.left_out)
    ([0.53], ['pairs'])
    """
    rows, traits = checked_rows(duration, event, entry, count), _frame(traits)
    require_length("traits", len(traits), len(rows.duration))
    if rows.count is not None and not rows.count.all():
        present = np.flatnonzero(rows.count)
        rows, traits = rows.take(present), traits.iloc[present]
    if not rows.event.any():
        raise DataError("Nobody left, so there is nothing for a Cox model to explain.")
    coded = [_coded(values) for _, values in traits.items()]
    if (width := sum(len(term.basis) for _, term in coded)) > MAX_FEATURES:
        raise DataError(
            f"The columns need {width:,} ratios, over the limit of {MAX_FEATURES}. Use fewer."
        )
    left_out = {str(coding.column): COLLINEAR for coding, _ in coded if not coding.features}
    while True:
        try:
            found = solve(Design([term for _, term in coded], len(traits)), rows)
            break
        except RunawayError as runaway:
            coding, _ = coded.pop(runaway.term)
            label = coding.features[runaway.feature]
            hint = f" See '{label}' and '{coding.labels[0]}'." if label else ""
            left_out[str(coding.column)] = SEPARATING + hint
    features = []
    named = ((coding.column, label) for coding, _ in coded for label in coding.features)
    for (column, label), estimated in zip(named, found.estimated, strict=True):
        if estimated:
            features.append((column, label))
        else:
            left_out[f"{column}: {label}" if label else str(column)] = COLLINEAR
    fitted = found.strata[0]
    return CoxModel(
        features,
        found.coefficients[found.estimated],
        found.covariance[np.ix_(found.estimated, found.estimated)],
        left_out,
        [coding for coding, _ in coded],
        found.coefficients,
        fitted.offset,
        fitted.sets.time,
        np.cumsum(fitted.ties.inverse),
        fitted.sets.last_time,
    )


def _frame(traits: Any) -> pd.DataFrame:
    try:
        frame = traits if isinstance(traits, pd.DataFrame) else pd.DataFrame(traits)
    except (TypeError, ValueError):
        raise DataError("traits must be a frame, with a row for each person.") from None
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise DataError(f"traits has two columns named '{twice}'. Rename one.")
    return frame


def _coded(values: "pd.Series[Any]") -> tuple[_Coding, Term]:
    values = values.infer_objects()
    if values.dtype.kind in "biufmM":
        numbers = _numbers(values)
        coding = _Coding(values.name, mean=float(numbers.mean()))
        return coding, coding.of_numbers(numbers)
    codes, labels = _labels(values)
    if len(labels) > MAX_FEATURES:
        raise DataError(
            f"'{values.name}' has {len(labels):,} labels, over the limit of {MAX_FEATURES}. "
            "If it holds numbers, convert it. If it identifies people, leave it out."
        )
    coding = _Coding(values.name, labels=labels)
    return coding, coding.of_codes(codes)


def _numbers(values: "pd.Series[Any]") -> Floats:
    if values.infer_objects().dtype.kind not in "biuf":
        raise DataError(f"'{values.name}' holds values of type {values.dtype}. Give plain numbers.")
    numbers: Floats = values.to_numpy(float)
    refuse(
        ~np.isfinite(numbers),
        lambda row: (
            f"'{values.name}' in row {row + 1} is {shown(numbers[row])}. "
            "Give a number, or leave the row out."
        ),
    )
    return numbers


def _labels(values: "pd.Series[Any]") -> tuple[Ints, tuple[str, ...]]:
    """Each row's place among the labels, which are in sort order with the missing last."""
    codes, distinct = values.factorize(sort=True)
    texts = [str(label) or MISSING for label in distinct] + ([MISSING] if -1 in codes else [])
    labels = tuple(sorted(dict.fromkeys(texts), key=MISSING.__eq__))
    return pd.Index(labels).get_indexer(pd.Index(texts))[codes], labels
