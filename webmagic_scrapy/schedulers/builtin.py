"""WebMagic's scheduler classes. Each is a way to choose a store."""

import threading
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webmagic_scrapy.request import Request
from webmagic_scrapy.schedulers.custom import (
    BloomFilterDuplicateRemover,
    DuplicateRemovedScheduler,
    HashSetDuplicateRemover,
    Scheduler,
    ThroughScheduler,
    through_remover,
)
from webmagic_scrapy.schedulers.member import Exchanger, Member
from webmagic_scrapy.schedulers.payloads import decode_request
from webmagic_scrapy.schedulers.policy import entry_for
from webmagic_scrapy.schedulers.redis_server import RedisServer
from webmagic_scrapy.schedulers.redis_store import RedisStore
from webmagic_scrapy.schedulers.sqlite_store import MemoryStore, SqliteStore
from webmagic_scrapy.schedulers.store import (
    Addition,
    Check,
    Exchange,
    Outcome,
    Reply,
    Settlement,
    Store,
)
from webmagic_scrapy.task import Task

_HAND_DRIVEN_METHODS = ("push", "push_when_no_duplicate", "poll")


class StoreScheduler(DuplicateRemovedScheduler):
    """A spider works on the store directly. The methods here are for driving it by hand."""

    def __init__(self) -> None:
        self._stores: dict[str, Store] = {}
        self._members: dict[str, Member] = {}
        self._polled: dict[int, tuple[Request, str]] = {}
        self._lock = threading.RLock()

    @abstractmethod
    def _open_store(self, job: str) -> Store: ...

    def store(self, job: str) -> Store:
        with self._lock:
            if job not in self._stores:
                self._stores[job] = self._open_store(job)
            return self._stores[job]

    def push(self, request: Request, task: Task) -> None:
        if self.has_own_remover:
            super().push(request, task)
        else:
            self.push_when_no_duplicate(request, task)

    def push_when_no_duplicate(self, request: Request, task: Task) -> None:
        entry = entry_for(
            request, Check.NONE if self.has_own_remover else Check.LINK, request.depth
        )
        self._send(task, Exchange(additions=[Addition([entry])]))

    def poll(self, task: Task) -> Request | None:
        """Lease the next request. Unless ``clean_item`` follows, it will be delivered again."""
        for lease in self._send(task, Exchange(wanted=1)).leases:
            request = decode_request(lease.payload)
            self._polled[id(request)] = (request, lease.token)
            return request
        return None

    def clean_item(self, task: Task, request: Request) -> None:
        """Acknowledge a polled request, which deletes its payload. Spiders do this themselves."""
        if polled := self._polled.pop(id(request), None):
            self._send(task, Exchange(settlements=[Settlement(polled[1], Outcome.DONE)]))

    def flush(self, task: Task) -> None:
        """Drop the job's waiting requests and seen URLs."""
        self.store(task.uuid).flush()
        if self.duplicate_remover is not None:
            self.duplicate_remover.reset_duplicate_check(task)

    def get_left_requests_count(self, task: Task) -> int:
        return self.store(task.uuid).snapshot().waiting

    def get_total_requests_count(self, task: Task) -> int:
        return self.store(task.uuid).snapshot().batch.total

    def close(self) -> None:
        """Drop connections. The scheduler can be used again."""
        for store in list(self._stores.values()):
            store.close()

    @property
    def has_own_remover(self) -> bool:
        stock = (type(None), HashSetDuplicateRemover, BloomFilterDuplicateRemover)
        return type(self.duplicate_remover) not in stock

    def _send(self, task: Task, message: Exchange) -> Reply:
        with self._lock:
            member = self._members.setdefault(task.uuid, Member(self.store(task.uuid).exchange))
            return member.send(message)


class QueueScheduler(StoreScheduler):
    """In memory. ``capacity`` is not needed, since the backlog rule keeps the queue short."""

    def __init__(self, capacity: int | None = None) -> None:
        super().__init__()

    def _open_store(self, job: str) -> Store:
        return MemoryStore(job)


class PriorityScheduler(QueueScheduler):
    """The same, since every store honours priorities."""


class FileCacheQueueScheduler(StoreScheduler):
    """In SQLite, in one file for each job in ``folder``."""

    def __init__(self, folder: str | Path) -> None:
        super().__init__()
        self.folder = Path(folder)

    def _open_store(self, job: str) -> Store:
        return SqliteStore(self.folder, job)


class RedisScheduler(StoreScheduler):
    """On Redis, given as a URL or a host. ``params`` are redis-py's keyword arguments."""

    def __init__(self, url: str | None = None, params: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self.server = RedisServer(url, params)

    def _open_store(self, job: str) -> Store:
        return RedisStore(self.server, job)


class RedisPriorityScheduler(RedisScheduler):
    """The same, since every store honours priorities."""


def store_for(
    scheduler: Scheduler, task: Task, poll_every: float
) -> tuple[Store, Exchanger | None]:
    """The store that a worker uses for this scheduler, and the user's logic in front of it."""
    if isinstance(scheduler, StoreScheduler) and all(
        getattr(type(scheduler), name) is getattr(StoreScheduler, name)
        for name in _HAND_DRIVEN_METHODS
    ):
        store, remover = scheduler.store(task.uuid), scheduler.duplicate_remover
        if remover is None or not scheduler.has_own_remover:
            return store, None
        return store, through_remover(store.exchange, remover, task)
    store = MemoryStore(task.uuid)
    store.kind = type(scheduler).__name__
    return store, ThroughScheduler(store.exchange, scheduler, task, poll_every)
