"""Results refuse changes, because later results share their arrays and are cached from them."""

from typing import Any, NoReturn, TypeVar

import numpy as np

Held = TypeVar("Held")


def _refuse_change(*_: object, **__: object) -> NoReturn:
    raise TypeError("Results are read-only. Take a .copy() and change that.")


# Subclasses, unlike tuples and mapping proxies, still compare, print and save as lists and dicts.
class _ReadOnlyList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_change
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)


class _ReadOnlyDict(dict[Any, Any]):
    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


def read_only(value: Held) -> Held:
    """The value with its arrays, lists and dicts read-only, also within tuples.

    An array becomes a view, so nothing long is copied and the original stays writable.
    """
    result: Any = value
    if isinstance(value, np.ndarray):
        if value.flags.writeable:
            result = value.view()
            result.setflags(write=False)
    elif isinstance(value, tuple):
        result = getattr(value, "_make", tuple)(map(read_only, value))
    elif type(value) is list:
        result = _ReadOnlyList(map(read_only, result))
    elif type(value) is dict:
        result = _ReadOnlyDict({key: read_only(item) for key, item in result.items()})
    return result  # type: ignore[no-any-return]


class Immutable:
    """A base for frozen dataclasses, which makes what their fields hold read-only too."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, (np.ndarray, list, dict)):
                object.__setattr__(self, name, read_only(value))
