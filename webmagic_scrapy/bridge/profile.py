"""What a worker needs to know about its spider, which may be of either kind."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import scrapy
from scrapy import signals
from scrapy_redis.spiders import RedisMixin

from webmagic_scrapy.bridge.threads import Threads
from webmagic_scrapy.schedulers import Scheduler
from webmagic_scrapy.schedulers.policy import RetryPolicy
from webmagic_scrapy.site import Site

if TYPE_CHECKING:
    from webmagic_scrapy.bridge.run import Run


@dataclass(frozen=True)
class Profile:
    prepare: Callable[[asyncio.Event], Awaitable[None]]
    """Runs before any work is taken. The event is set when ``start()`` has ended."""
    attach: Callable[[Run], None] = lambda run: None
    site: Site = field(default_factory=Site)
    scheduler: Scheduler | None = None
    listeners: Sequence[object] = ()
    pipelines: Sequence[object] = ()
    closing_order: Sequence[object] = ()
    closes: bool = True
    retries: RetryPolicy = field(default_factory=lambda: RetryPolicy(times=0))
    pause: float = 0.0
    poll_every: float = 1.0
    accepted_statuses: frozenset[int] | None = None
    resident: bool = False


def profile_of(spider: scrapy.Spider, threads: Threads) -> Profile:
    if describe := getattr(spider, "webmagic_profile", None):
        profile: Profile = describe()
        return profile

    async def prepare(seeded: asyncio.Event) -> None:
        if before_work := getattr(spider, "before_work", None):
            await threads.call(before_work)

    if isinstance(spider, RedisMixin):
        # Its own reader deletes start URLs before they are safe, and waits up to five seconds.
        spider.crawler.signals.disconnect(spider.spider_idle, signals.spider_idle)
        return Profile(prepare, resident=not spider.max_idle_time)
    return Profile(prepare)
