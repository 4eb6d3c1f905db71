"""An observation whose frames are drawn when they are first read."""

from collections.abc import Callable, Iterator, MutableMapping
from copy import deepcopy
from typing import Any

import numpy as np


class Unread:
    """A frame that has yet to be drawn."""

    def __init__(self, draw: Callable[[], Any]) -> None:
        self.draw = draw

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Serve an extension that reads a dict's storage directly."""
        return np.array(self.draw(), dtype)


# To a type checker, the two bases disagree.
_Mixins: Any = MutableMapping


class LazyDict(_Mixins, dict[str, Any]):  # type: ignore[misc]
    """Gymnasium wants a dict. Every way to read this one goes through `__getitem__`."""

    __setitem__, __delitem__ = dict.__setitem__, dict.__delitem__
    __len__, __contains__ = dict.__len__, dict.__contains__

    def __getitem__(self, name: str) -> Any:
        value = dict.__getitem__(self, name)
        if isinstance(value, Unread):
            value = self[name] = value.draw()
        return value

    def __iter__(self) -> Iterator[str]:
        """Keep Python from copying the storage, which it does for a dict's own `__iter__`."""
        return dict.__iter__(self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> "LazyDict":
        """Keep the class, since Gymnasium compares the types of observations and their copies."""
        return LazyDict(deepcopy(dict(self), memo))

    def __reduce__(self) -> tuple[Any, ...]:
        """Store a plain dict, which loads without viewshift."""
        return dict, (dict(self),)
