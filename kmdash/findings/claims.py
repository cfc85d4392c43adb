"""A verdict as a slide has it: one short claim, and the rest beneath."""

import re
from collections.abc import Sequence

from kmdash.wording import capitalised

_CLAUSE_END = re.compile(r"[.:;] |, (?=when )")
_ANSWER = re.compile(r"^(Yes|No)\. ")
"""It answers the question that heads a page, and is no title."""
_GAP = re.compile(r"[\d.,]+ [\w ]+ (more|fewer)\b")
_INTERVAL = re.compile(r" \(((?:[\d.]+% interval|range) [^()]*)\)")


def split_verdict(verdict: str, names: Sequence[str] = ()) -> tuple[str, str]:
    """The first clause without its intervals, and all else. No quotation or name is cut."""
    verdict = _ANSWER.sub("", verdict)
    whole = ["“[^”]*”", *(re.escape(name) for name in names if _CLAUSE_END.search(f"{name} "))]
    masked = re.sub("|".join([*whole, r"\([^()]*\)"]), lambda part: "x" * len(part[0]), verdict)
    end = _CLAUSE_END.search(masked)
    claim, rest = (verdict[: end.start()], verdict[end.end() :]) if end else (verdict, "")
    intervals = [f"{capitalised(text)}." for text in _INTERVAL.findall(claim)]
    if _GAP.match(rest):
        rest = f"That is {rest}"
    elif rest.startswith("when "):
        rest = f"Then {rest.removeprefix('when ')}"
    elif not any(map(rest.startswith, names)):
        rest = capitalised(rest)
    support = " ".join([*intervals, rest])
    return _INTERVAL.sub("", claim).removesuffix("."), support.strip()
