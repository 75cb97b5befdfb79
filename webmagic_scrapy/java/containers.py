"""Java's iterators and sets."""

from collections.abc import Iterable, MutableSet
from collections.abc import Iterator as PythonIterator
from typing import Generic, TypeVar

from webmagic_scrapy.java.classes import monitor

T = TypeVar("T")


class Iterator(Generic[T]):
    def __init__(self, members: Iterable[T]) -> None:
        self._left = list(members)[::-1]

    def has_next(self) -> bool:
        return bool(self._left)

    def next(self) -> T:
        return self._left.pop()


class OrderedSet(MutableSet[T]):
    """``LinkedHashSet``."""

    def __init__(self, members: Iterable[T] = ()) -> None:
        self._members = dict.fromkeys(members)

    def __contains__(self, member: object) -> bool:
        return member in self._members

    def __iter__(self) -> PythonIterator[T]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def add(self, value: T) -> None:
        self._members[value] = None

    def discard(self, value: T) -> None:
        self._members.pop(value, None)

    def update(self, members: Iterable[T]) -> None:
        self._members.update(dict.fromkeys(members))

    def difference_update(self, members: set[T]) -> None:
        self._members = {kept: None for kept in self._members if kept not in members}


def add(members: MutableSet[T], member: T) -> bool:
    """Add to a set, and tell whether that changed it."""
    with monitor(members):
        is_new = member not in members
        members.add(member)
    return is_new


def remove(members: MutableSet[T] | list[T], member: T) -> bool:
    is_present = member in members
    if is_present:
        members.remove(member)
    return is_present
