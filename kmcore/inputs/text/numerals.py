"""Numbers as people write them: 1,234.5, 1.234,5, 45%, $ 12."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats

_SPACES = "\\s\u00a0\u202f\u2009"
_IN_DAYS = " days?(?: [0-9:.]+)?"
"""As pandas and databases write a difference of dates."""
_ORNAMENTS = f"^[$€£¥'+{_SPACES}]+|R\\$|{_IN_DAYS}$|[%$€£¥{_SPACES}]+$"
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_LOOKS_NUMERIC = re.compile(
    rf"[-+−']?(R?[$€£¥]\s?)?-?(\d+([.,'’{_SPACES}]\d{{2,3}})*([.,]\d*)?|[.,]\d+)"
    rf"([eE][-+]?\d+)?[{_SPACES}]?[%$€£¥]?({_IN_DAYS})?"
)
EITHER_WAY = r"^\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D{0,2}$"
"""Like 1,234 or 1.234, whose mark may be decimal or separate thousands."""
_OTHER_MARK = {".": ",", ",": "."}


def looks_numeric(text: str) -> bool:
    return len(text) < 40 and _LOOKS_NUMERIC.fullmatch(text) is not None


def matching(texts: pa.Array, pattern: str) -> Bools:
    return np.asarray(pc.match_substring_regex(texts, pattern), bool)


def decimal_votes(texts: pa.Array) -> dict[str, int]:
    """How many values make sense only with a decimal point, and only with a decimal comma."""
    bare = pc.replace_substring_regex(texts.filter(matching(texts, "[.,]")), _ORNAMENTS, "")
    return {mark: int(matching(bare, _needs(mark)).sum()) for mark in _OTHER_MARK}


def _needs(mark: str) -> str:
    this, other = f"[{mark}]", f"[{_OTHER_MARK[mark]}]"
    return (
        rf"^-?(\d*{this}(\d\d?|\d{{4,}}|\d+[eE][-+]?\d+)|(0?|\d{{4,}}){this}\d+"
        rf"|\d{{1,3}}([ '’]\d{{3}}|{other}\d{{3}})+{this}\d+"
        rf"|\d{{1,3}}({other}\d{{2,3}})+{other}\d{{3}})$"
    )


def cast_plain(texts: pa.Array, decimal: str) -> Floats | None:
    """The values, if every one is a plain number."""
    try:
        numbers = np.asarray(pc.cast(_pointed(texts, decimal), pa.float64()), float)
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _pointed(texts: pa.Array, decimal: str) -> pa.Array:
    """With a decimal point; points that separated thousands become '!'."""
    if decimal == ".":
        return texts
    return pc.replace_substring(pc.replace_substring(texts, ".", "!"), ",", ".")


def parse_numbers(texts: pa.Array, decimal: str) -> Floats:
    """Each trimmed text's value, NaN if it has none. A percent sign is dropped, not applied."""
    if (numbers := cast_plain(texts, decimal)) is not None:
        return numbers
    numbers = _where_plain(_pointed(texts, decimal))
    ornate = np.flatnonzero(np.isnan(numbers))
    bare = texts.take(ornate)
    bare = pc.if_else(matching(bare, "[０-９]"), pc.utf8_normalize(bare, "NFKC"), bare)
    bare = pc.replace_substring_regex(_pointed(bare, decimal), _ORNAMENTS, "")
    bare = pc.replace_substring(bare, "−", "-")
    separator = f"[{',' if decimal == '.' else '!'}'’{_SPACES}]"
    grouped = matching(
        bare, rf"^-?[1-9]\d{{0,2}}({separator}\d{{2,3}})*{separator}\d{{3}}(\.\d*)?$"
    )
    numbers[ornate] = _where_plain(
        pc.if_else(grouped, pc.replace_substring_regex(bare, separator, ""), bare)
    )
    return numbers


def _where_plain(texts: pa.Array) -> Floats:
    numbers = np.full(len(texts), np.nan)
    plain = matching(texts, _PLAIN)
    numbers[plain] = np.asarray(pc.cast(texts.filter(plain), pa.float64()))
    numbers[np.isinf(numbers)] = np.nan
    return numbers
