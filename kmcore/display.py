"""Numbers and lists as people read them."""

import math
from collections.abc import Iterable


def number(value: float, digits: int = 3) -> str:
    """Rounded to a few significant digits, but never within its whole part: 1,234 or 0.0457."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    places = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def percent(share: float, places: int = 0) -> str:
    """With more places where rounding would say all or none, and that is not so."""
    if math.isnan(share):
        return "–"
    while 0 < share < 1 and round(100 * share, places) in (0, 100):
        if places >= 2:
            return "under 0.01%" if share < 0.5 else "over 99.99%"
        places += 1
    return f"{100 * share:z.{places}f}%"


def about_percent(share: float) -> str:
    """'about 12%', but 'under 0.01%'."""
    text = percent(share)
    return f"about {text}" if text[0].isdigit() else text


def counted(amount: float, singular: str, plural: str | None = None) -> str:
    """'1 row', '2,500 rows'."""
    text = number(amount)
    return f"{text} {singular if text == '1' else plural or singular + 's'}"


def listed(items: Iterable[object], most: int = 5, joint: str = "and") -> str:
    """'a, b and c', or 'a, b and 7 more'."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
