"""Static state, locks and assignments as Java has them, and the mark of what was not ported."""

import threading
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from webmagic_scrapy.errors import WebMagicError

T = TypeVar("T")
_monitors: dict[int, threading.RLock] = {}


class UnportedError(WebMagicError, NotImplementedError):
    """The program reached Java that was not translated."""

    def __init__(self, place: str) -> None:
        super().__init__(f"{place} is not ported; see the TODO(port) comment")
        self.place = place


def unported(place: str) -> NoReturn:
    raise UnportedError(place)


class Lazy:
    """A class attribute that is computed on first use, as Java's static fields are."""

    def __init__(self, compute: Callable[[], object]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> Any:
        with monitor(self):
            if not hasattr(self, "_value"):
                self._value = self._compute()
        return self._value


def unported_field(place: str) -> Lazy:
    """An attribute that raises when it is read, until something is assigned to it."""
    return Lazy(lambda: unported(place))


def run_static_block(owner: type, block: Callable[[], None], *fields: str) -> None:
    """If the block needs handwork, the fields that it fills raise, and the import goes on."""
    try:
        block()
    except UnportedError as error:
        for name in fields:
            setattr(owner, name, unported_field(error.place))


def monitor(holder: object) -> threading.RLock:
    """The lock that ``synchronized`` takes."""
    return _monitors.setdefault(id(holder), threading.RLock())


def assign(holder: object, name: str, value: T) -> T:
    setattr(holder, name, value)
    return value
