"""A user's own WebMagic-style scheduler or duplicate remover, and how each plugs in."""

from abc import ABC, abstractmethod
from dataclasses import replace
from threading import Lock
from typing import Self

from webmagic_scrapy.errors import InvalidRequestError
from webmagic_scrapy.naming import JavaNameHints
from webmagic_scrapy.request import Request
from webmagic_scrapy.schedulers.failures import Failure
from webmagic_scrapy.schedulers.member import Exchanger
from webmagic_scrapy.schedulers.payloads import decode_request
from webmagic_scrapy.schedulers.policy import entry_for, fingerprint_of
from webmagic_scrapy.schedulers.store import Addition, Check, Entry, Exchange, Outcome, Reply
from webmagic_scrapy.task import Task


class Scheduler(JavaNameHints, ABC):
    """Holds waiting requests. Both methods are called from one thread, and may block briefly."""

    @abstractmethod
    def push(self, request: Request, task: Task) -> None: ...

    @abstractmethod
    def poll(self, task: Task) -> Request | None: ...

    def clean_item(self, task: Task, request: Request) -> None:
        """Hear that a polled request is done, or has failed for good."""
        return


class DuplicateRemover(JavaNameHints, ABC):
    @abstractmethod
    def is_duplicate(self, request: Request, task: Task) -> bool:
        """Remember the request, and say whether it was already known."""

    def reset_duplicate_check(self, task: Task) -> None:
        return


class HashSetDuplicateRemover(DuplicateRemover):
    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._lock = Lock()

    def is_duplicate(self, request: Request, task: Task) -> bool:
        fingerprint = fingerprint_of(request)
        with self._lock:
            known = fingerprint in self._seen
            self._seen.add(fingerprint)
        return known

    def reset_duplicate_check(self, task: Task) -> None:
        self._seen.clear()

    def get_total_requests_count(self, task: Task) -> int:
        return len(self._seen)


class BloomFilterDuplicateRemover(HashSetDuplicateRemover):
    """Exact, despite its name. The stores are as compact as a filter, and drop no new URL."""

    def __init__(self, expected_insertions: int = 0, fpp: float = 0.01) -> None:
        super().__init__()


class DuplicateRemovedScheduler(Scheduler):
    """A base for schedulers that want WebMagic's duplicate rules."""

    duplicate_remover: DuplicateRemover | None = None

    def set_duplicate_remover(self, remover: DuplicateRemover) -> Self:
        self.duplicate_remover = remover
        return self

    def push(self, request: Request, task: Task) -> None:
        remover = self.duplicate_remover = self.duplicate_remover or HashSetDuplicateRemover()
        if not fingerprint_of(request) or not remover.is_duplicate(request, task):
            self.push_when_no_duplicate(request, task)

    @abstractmethod
    def push_when_no_duplicate(self, request: Request, task: Task) -> None: ...


def through_remover(exchange: Exchanger, remover: DuplicateRemover, task: Task) -> Exchanger:
    """Let the remover judge duplicates in the store's place."""

    def judged(entries: list[Entry]) -> list[Entry]:
        kept = []
        for entry in entries:
            if entry.check not in (Check.LINK, Check.SEED) or not entry.fingerprint:
                kept.append(entry)
            elif not remover.is_duplicate(decode_request(entry.payload), task):
                kept.append(entry._replace(fingerprint=b""))
        return kept

    def screened_exchange(message: Exchange) -> Reply:
        # In place, so that an exchange repeated after an outage is not judged twice.
        message.additions = [
            each._replace(entries=judged(each.entries)) for each in message.additions
        ]
        return exchange(message)

    return screened_exchange


class ThroughScheduler:
    """Keeps waiting requests in the user's scheduler, and leases, retries and failures in ours."""

    def __init__(self, exchange: Exchanger, scheduler: Scheduler, task: Task, poll_every: float):
        self._exchange, self._scheduler, self._task = exchange, scheduler, task
        self._poll_every = poll_every
        self._polled: dict[str | bytes, list[Request]] = {}
        self._leased: dict[str, str | bytes] = {}

    def __call__(self, message: Exchange) -> Reply:
        for addition in message.additions:
            for entry in addition.entries:
                self._scheduler.push(decode_request(entry.payload), self._task)
        for settlement in message.settlements:
            payload = self._leased.pop(settlement.token)
            if settlement.outcome in (Outcome.DONE, Outcome.FAILED):
                self._clean(payload)
        entries, drained = self._poll(message)
        seeding = message.seeding or not drained
        reply = self._exchange(replace(message, additions=[Addition(entries)], seeding=seeding))
        self._leased.update((lease.token, lease.payload) for lease in reply.leases)
        added = [len(addition.entries) for addition in message.additions]
        due = self._poll_every if reply.due is None else min(reply.due, self._poll_every)
        return replace(reply, added=added, due=due)

    def _poll(self, message: Exchange) -> tuple[list[Entry], bool]:
        entries: list[Entry] = []
        while len(entries) < message.wanted:
            if (request := self._scheduler.poll(self._task)) is None:
                return entries, True
            try:
                entry = entry_for(request, Check.NONE, request.depth)._replace(fingerprint=b"")
            except InvalidRequestError as error:
                message.rejects.append(Failure.of(error, "", url=request.url).to_record())
            else:
                entries.append(entry)
                self._polled.setdefault(entry.payload, []).append(request)
        return entries, False

    def _clean(self, payload: str | bytes) -> None:
        requests = self._polled[payload]
        if clean_item := getattr(self._scheduler, "clean_item", None):
            clean_item(self._task, requests[0])
        del requests[0]
        if not requests:
            del self._polled[payload]
