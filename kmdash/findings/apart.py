"""The cohorts that lie apart from the rest, and the age at which a table is spoken of."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.cohorts.apart import Apart
from kmcore.display import percent
from kmcore.units import DAYS_IN
from kmdash.findings.periods import spoken
from kmdash.results.study import Study
from kmdash.wording import Wording, capitalised


def milestone_columns(study: Study, times: Floats, words: Wording) -> list[int]:
    """The places of the user's milestones among these times, which are in the unit of `words`."""
    own, other = (DAYS_IN.get(each.unit or "") for each in (study.words, words))
    milestones = np.multiply(study.view.display.milestones, own / other if own and other else 1)
    return np.flatnonzero(np.isclose(times[:, None], milestones).any(axis=1)).tolist()


def apart_name(apart: Apart) -> str:
    first = spoken(apart.own.cohorts[0])
    return f"cohorts since {first}" if len(apart.rows) > 1 else f"the {first} cohort"


def with_apart(
    overall: str, apart: Apart | None, share_of: str, study: Study, words: Wording
) -> str:
    """Those apart take the place of `overall`, or follow it if they are too new for a milestone."""
    if apart is None:
        return overall
    milestones = milestone_columns(study, apart.own.times, words)
    reached = list(filter(apart.has_reached, milestones))
    column, is_run = max(reached, default=apart.column), len(apart.rows) > 1
    own, others = apart.own.pooled, apart.others.pooled
    if (own[column] < others[column]) != (own[apart.column] < others[apart.column]):
        column, reached = apart.column, []
    side = "worse" if own[column] < others[column] else "better"
    sentence = (
        f"{capitalised(apart_name(apart))} {'do' if is_run else 'does'} {side}: at "
        f"{words.at(apart.own.times[column])}, {percent(own[column])} {share_of}, against "
        f"{percent(others[column])} in {'earlier ones' if is_run else 'the others'}."
    )
    return f"{overall} {sentence}" if milestones and not reached else sentence
