"""One worker's life inside a Scrapy crawl: joining the job, its batches, and the end."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import scrapy
from scrapy import signals as scrapy_signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from webmagic_scrapy import signals
from webmagic_scrapy.bridge import internals
from webmagic_scrapy.bridge.components import Components
from webmagic_scrapy.bridge.flight import Stage, current_flight, enter_flight, fail_current_flight
from webmagic_scrapy.bridge.landing import Landing
from webmagic_scrapy.bridge.options import Options, scheduler_from_settings
from webmagic_scrapy.bridge.process import tune_scrapy_process
from webmagic_scrapy.bridge.profile import profile_of
from webmagic_scrapy.bridge.start_key import StartKey
from webmagic_scrapy.bridge.task_queue import WorkerQueue
from webmagic_scrapy.bridge.threads import AbandonedError, Threads
from webmagic_scrapy.bridge.traffic import Traffic
from webmagic_scrapy.schedulers.builtin import store_for
from webmagic_scrapy.schedulers.redis_store import RedisStore
from webmagic_scrapy.schedulers.store import Batch
from webmagic_scrapy.schedulers.worker import Update, Worker
from webmagic_scrapy.task import Task

logger = logging.getLogger(__name__)

_TICK = 0.1
_HEAD_START_FOR_SEEDS = 0.5
_LAST_WORDS = 3.0


class Run:
    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider is not None
        self._crawler, self._spider, self._engine = crawler, crawler.spider, crawler.engine
        self._loop = asyncio.get_running_loop()
        self.threads = Threads()
        self._profile = profile = profile_of(crawler.spider, self.threads)
        self.options = Options.from_settings(crawler.settings, crawler.spider.name)
        self.task = Task(self.options.job, profile.site)
        self._scheduler = profile.scheduler or scheduler_from_settings(crawler.settings)
        self.store, plug_in = store_for(self._scheduler, self.task, profile.poll_every)
        self.worker = Worker(self.store, self.options.worker, self._report, plug_in)
        self.task.queue = WorkerQueue(self.worker, self.store)
        closing_order = [*profile.closing_order, self._scheduler] if profile.closes else []
        self._components = Components(
            self.threads, profile.listeners, profile.pipelines, closing_order
        )
        self._landing = Landing(
            self.worker, self._components, crawler.stats, profile.retries, profile.pause, self._halt
        )
        self.traffic = Traffic(crawler, self.worker, self._landing.land, profile.accepted_statuses)
        self.resident = self.options.worker.resident or profile.resident
        self.resumed = False
        self._start_key: StartKey | None = None
        self._supervisor: asyncio.Task[None] | None = None
        self._seeded = asyncio.Event()
        self._deadline: float | None = None
        self._closed = self._left = False

    async def open(self) -> None:
        tune_scrapy_process()
        self._profile.attach(self)
        self.resumed = await self.threads.call(self.worker.join)
        connect = self._crawler.signals.connect
        connect(self._note_spider_error, scrapy_signals.spider_error)
        connect(self._note_item_error, scrapy_signals.item_error)
        if self._profile.accepted_statuses is None:
            connect(self._note_response, scrapy_signals.response_received)
        logger.info(
            "Job %r: store %s%s, threads %d, pause %s, robots.txt %s",
            self.task.uuid,
            self.store.kind,
            " (resuming a batch)" if self.resumed else "",
            self.options.worker.slots,
            self._describe_pause(),
            "obeyed" if self._crawler.settings.getbool("ROBOTSTXT_OBEY") else "ignored",
        )
        self._supervisor = asyncio.create_task(self._supervise())

    def check_seeding(self) -> None:
        if self._engine.running and internals.start_is_exhausted(self._engine):
            self.traffic.seeds = None
            self._seeded.set()

    def set_resident(self, resident: bool) -> None:
        self.resident = resident
        internals.wake(self._engine)

    def is_over(self) -> bool:
        busy = self.resident or self._landing.tasks or not self.traffic.is_empty
        return not busy and self.worker.is_idle

    async def close(self, reason: str) -> None:
        if self._closed:
            return
        self._closed = True
        if self._supervisor is None:  # It never joined.
            self.threads.close()
            return
        self._supervisor.cancel()
        self._begin_stopping()
        await self._finish_what_is_left()
        # Slow is not hung: only a worker that was told to stop gives up on its components.
        impatient = reason in ("shutdown", "stopped")
        patience = self.options.stop_timeout if impatient else None
        await self._within(patience, self._components.close_parts())
        await self._finish_what_is_left()
        self._left = True
        await self.threads.call(self.worker.leave, _LAST_WORDS)
        await self.threads.call(self.store.close)
        self._update_counts(self.worker.reply.batch)
        await self._within(patience, self._complete(replace(self.task, reason=reason)))
        self.threads.close()

    def _describe_pause(self) -> str:
        if delay := self._crawler.settings.getfloat("DOWNLOAD_DELAY"):
            return f"{delay:g} s between requests to a host"
        return f"{self._profile.pause * 1000:g} ms"

    def _report(self, update: Update) -> None:
        with suppress(RuntimeError):  # The loop has closed, after a forced stop.
            self._loop.call_soon_threadsafe(self._absorb, update)

    def _absorb(self, update: Update) -> None:
        if self.worker.reply.batch.id != self.task.batch_id or update.claims:
            self._update_counts(self.worker.reply.batch)
        if update.notice and not self._left:
            self._landing.spawn(self._announce(update.notice))
        if update.halt:
            self._halt(update.halt)
        if self._engine.running and self._deadline is None:
            for claim in update.claims:
                self.traffic.admit(claim)
            internals.wake(self._engine)
        if update.starved and self._landing.buffered and self.traffic.is_empty:
            self._components.flush_soon()

    def _update_counts(self, batch: Batch) -> None:
        task = self.task
        task.batch_id, task.started_at = batch.id, batch.started_at
        task.total, task.done, task.failed = batch.total, batch.done, batch.failed

    async def _announce(self, batch: Batch) -> None:
        counts = asdict(batch)
        task = replace(self.task, batch_id=counts.pop("id"), **counts)
        logger.info("Batch %d finished: %d done, %d failed", batch.id, batch.done, batch.failed)
        self._crawler.stats.inc_value("webmagic/batches_finished")
        with suppress(AbandonedError):  # Then another worker announces it.
            await self._components.tell("on_finish", task)
            await self._send(signals.batch_finished, task=task)
            self.worker.announced(batch)

    async def _complete(self, task: Task) -> None:
        for name, count in self.worker.counts.items():
            self._crawler.stats.set_value(f"webmagic/{name}", count)
        await self._components.tell("on_complete", task)
        await self._send(signals.spider_completed, task=task, reason=task.reason)
        if self._profile.closes:
            await self._components.close_listeners()

    async def _send(self, signal: object, **arguments: Any) -> None:
        await self._crawler.signals.send_catch_log_async(signal, spider=self._spider, **arguments)

    def _halt(self, reason: str) -> None:
        if self._deadline is None:
            self._begin_stopping()
            closing = self._engine.close_spider_async(reason=reason, error=reason != "stopped")
            self._closing = asyncio.create_task(closing)

    def _begin_stopping(self) -> None:
        if self._deadline is None:
            self._deadline = time.monotonic() + self.options.stop_timeout
            self.worker.take_work(False)
            if self._start_key is not None:
                self._start_key.stop()

    async def _supervise(self) -> None:
        """Start the work, then enforce the stop deadline: no signal says that a close has begun."""
        enter_flight(None)
        while self._engine.state.name in ("SPIDER_OPENING", "SPIDER_OPEN", "STARTING"):
            await asyncio.sleep(0.001)
        starting = asyncio.create_task(self._start_work())
        try:
            while self._engine.state is EngineState.RUNNING:
                self.check_seeding()
                self.traffic.sweep()
                await asyncio.sleep(_TICK)
        finally:
            starting.cancel()
        self._begin_stopping()
        assert self._deadline is not None
        while time.monotonic() < self._deadline:
            self.traffic.sweep()
            self._components.flush_soon()
            await asyncio.sleep(_TICK)
        if internals.requests_in_progress(self._engine):
            await self._cut_short()

    async def _start_work(self) -> None:
        try:
            # Seeds go first, so that their priorities count and the site's domain is known.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._seeded.wait(), _HEAD_START_FOR_SEEDS)
            await self._profile.prepare(self._seeded)
            self.worker.take_work(self._deadline is None)
            if isinstance(self.store, RedisStore):
                self._start_key = StartKey(self.store, self._spider, self.traffic.queued_form)
                await self.threads.call(self._start_key.start)
            await self._seeded.wait()
        except Exception as error:
            logger.error("Stopping before taking any work: %s", error, exc_info=error)
            self._halt("start_error")
        else:
            self.worker.end_seeding()

    async def _cut_short(self) -> None:
        logger.warning(
            "Handing back %d requests that did not end within WEBMAGIC_STOP_TIMEOUT.",
            self.traffic.in_progress,
        )
        self.traffic.abandon()
        self.threads.abandon()
        await self._engine.close_spider_async(mode="fast")
        await asyncio.sleep(_LAST_WORDS)
        if internals.requests_in_progress(self._engine):  # Scrapy's own components cannot be cut.
            self._supervisor = asyncio.create_task(asyncio.sleep(0))
            await self.close("shutdown")
            await self._crawler.stop_async(mode="force")

    async def _finish_what_is_left(self) -> None:
        """Wait for buffered results and listeners, and for a batch that they may finish."""
        assert self._deadline is not None
        self.traffic.sweep()
        self._components.flush_soon()
        while True:
            if self._landing.tasks:
                await asyncio.wait(self._landing.tasks, timeout=self._time_left())
            await self.threads.call(self.worker.await_sent, self._time_left())
            if not self._landing.tasks or time.monotonic() >= self._deadline:
                return

    def _time_left(self) -> float:
        assert self._deadline is not None
        return max(self._deadline - time.monotonic(), _TICK)

    async def _within(self, patience: float | None, work: Any) -> None:
        try:
            await asyncio.wait_for(work, patience)
        except TimeoutError:
            logger.warning("A component did not close within WEBMAGIC_STOP_TIMEOUT.")

    def _note_spider_error(self, failure: Failure) -> None:
        fail_current_flight(failure.value or RuntimeError(), Stage.PROCESSOR)

    def _note_item_error(self, failure: Failure) -> None:
        fail_current_flight(failure.value or RuntimeError(), Stage.PIPELINE)

    def _note_response(self, request: scrapy.Request) -> None:
        if (flight := current_flight()) and request is flight.hop:  # Not robots.txt, say.
            flight.answered = flight.had_results = True
