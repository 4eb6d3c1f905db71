"""Say so when a script asks for a part of LIBERO that the drop-in lacks."""

from collections.abc import Callable
from typing import NoReturn

from viewshift.common.errors import ViewshiftError


class NotOffered(ViewshiftError, AttributeError):
    """A part of LIBERO that the drop-in lacks. To `hasattr`, it is simply absent."""

    def __init__(self, what: str, advice: str = "") -> None:
        super().__init__(what, advice)

    def __str__(self) -> str:
        return "viewshift's drop-in for LIBERO does not offer {}. {}".format(*self.args).strip()


def refuser(module: str) -> Callable[[str], NoReturn]:
    """Return a module's `__getattr__`."""

    def refuse(name: str) -> NoReturn:
        raise NotOffered(f"{module.removeprefix('viewshift.')}.{name}")

    return refuse


class Part:
    """Stands for one of LIBERO's objects, and refuses whatever it does not define."""

    __slots__ = ()
    _path: str

    def __getattr__(self, name: str) -> NoReturn:
        raise NotOffered(f"{self._path}.{name}")
