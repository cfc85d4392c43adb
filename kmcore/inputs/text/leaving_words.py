"""What a header or an event's name says about the way in which someone left."""

from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.vocabulary import Vocabulary

_MANNER = Vocabulary("(in|non_)?voluntar(y|ily) (non_)?regrett(ed|able) other")
_WAYS = (
    vocabulary.LEAVING
    | _MANNER
    | Vocabulary("dismiss* retire* lay_?offs? redundan* separations? departures?")
)
_ANY_WAY = Vocabulary(
    "churn* left leav* attrit* exit* terminat* termd term end* separat* depart* turnover gone",
    "former inactive events? status total all",
)
_FILLER = vocabulary.NEUTRAL | vocabulary.QUALIFIER | vocabulary.PEOPLE
_OUT_OF_SIGHT = Vocabulary("lost withdr* drop* cens* transfer*")
_FATAL = Vocabulary("dead deaths? died deceased fail* relapse* recur* events?")
_ENDPOINT = Vocabulary("relapse* recur* arrest* fail*")
_ABSENCE = Vocabulary("leave absence loa")
_OCCASION = Vocabulary("review appraisal promot* training probation")
RETURN = Vocabulary("re_?(activat|subscri|hir|join|instat|open|start)* resum* win_?back")


def mentions_leaving(name: str) -> bool:
    return _WAYS.within(name) and not vocabulary.STAYING.within(name)


def is_way_of_leaving(name: str) -> bool:
    """Like 'Dismissal Date' or 'Left - voluntary', and unlike 'discount_ended'."""
    return mentions_leaving(name) and not _FILLER.removed_from(_WAYS.removed_from(name))


def is_endpoint(name: str) -> bool:
    """A study may count a relapse, a death or both."""
    return _ENDPOINT.within(name)


def covers_every_way(name: str) -> bool:
    """Like 'Churned' or 'Total leavers', and unlike 'Resigned' or 'Voluntary churn'."""
    return _ANY_WAY.within(name) and not _FILLER.removed_from(_ANY_WAY.removed_from(name))


def is_censoring(name: str, beside: str) -> bool:
    """Those lost beside those who died are only out of sight."""
    return vocabulary.STAYING.within(name) or (_OUT_OF_SIGHT.within(name) and _FATAL.within(beside))


def happens_during_a_stay(name: str) -> bool:
    """Like 'Last Review' or 'Parental Leave End', and unlike 'Leave Date'."""
    return _OCCASION.within(name) or (_ABSENCE.within(name) and vocabulary.BOUND.within(name))
