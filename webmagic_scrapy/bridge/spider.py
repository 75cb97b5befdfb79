"""The Scrapy spider that runs a PageProcessor."""

from __future__ import annotations

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self

import scrapy
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.misc import load_object

from webmagic_scrapy.bridge import site_settings
from webmagic_scrapy.bridge.components import instance_of, listener_instance
from webmagic_scrapy.bridge.conversion import page_of, request_of, status_error, to_scrapy
from webmagic_scrapy.bridge.flight import Flight, Stage, current_flight
from webmagic_scrapy.bridge.internals import is_inspection
from webmagic_scrapy.bridge.links import LinkRouter
from webmagic_scrapy.bridge.profile import Profile
from webmagic_scrapy.bridge.scope import Scope
from webmagic_scrapy.bridge.threads import AbandonedError
from webmagic_scrapy.checks import host_of
from webmagic_scrapy.errors import ConfigurationError, InvalidRequestError
from webmagic_scrapy.page import Page
from webmagic_scrapy.pipelines.page_model import PageModelPipeline
from webmagic_scrapy.request import Request
from webmagic_scrapy.results import ResultItems
from webmagic_scrapy.roles import PageProcessor
from webmagic_scrapy.site import Site
from webmagic_scrapy.url_files import read_targets

if TYPE_CHECKING:
    from webmagic_scrapy.bridge.run import Run

_BETWEEN_URLS = re.compile(r"[\s,]+(?=https?://)")
_OPTIONAL_COMPONENTS = {
    "scheduler": "poll",
    "downloader": "download",
    "proxy_provider": "get_proxy",
}


class ProcessorSpider(scrapy.Spider):
    """Set ``processor``. Every component is a ready instance, or a class that Scrapy can build."""

    processor: Any = None
    pipelines: Sequence[Any] = ()
    listeners: Sequence[Any] = ()
    scheduler: Any = None
    downloader: Any = None
    downloaders: Sequence[Any] = ()
    """Downloaders that single requests name, for a worker that did not add those requests."""
    proxy_provider: Any = None
    threads: int | str | None = None
    spawn_url: bool = True
    """Whether the links that the processor adds are followed."""
    empty_sleep_time: int = 1000
    """Milliseconds between polls of a user's own scheduler while it is empty."""
    closes_components: bool = True

    site: Site
    scope: Scope
    run: Run
    _router: LinkRouter | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        addon = load_object("webmagic_scrapy.Addon")  # It works without being listed, too.
        crawler.settings.setdefault_in_component_priority_dict("ADDONS", addon, 500)
        spider._build_components()
        spider._read_start_urls()
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Yield URLs, WebMagic requests or Scrapy requests."""
        for target in self.start_urls:
            yield target

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        flight = current_flight()
        if flight is not None and response.status not in self._accepted_statuses:
            flight.fail(status_error(response), Stage.DOWNLOAD)
            return
        stage = Stage.PROCESSOR
        try:
            page = page_of(response, request_of(response), self.site)
            await self.run.threads.call(self.processor.process, page)
            requests = self._queue_links(page, flight)
            for name, count in page.counts.items():
                self.crawler.stats.inc_value(f"webmagic/{name}", count)
            for request in requests:
                yield request
            results = page.result_items
            if not results.skip:
                stage = Stage.PIPELINE
                await self._store(results, flight)
                for item in results.models or ([results.as_text()] if results else ()):
                    yield item
        except AbandonedError:
            return
        except CloseSpider:
            raise
        except Exception as error:
            if flight is not None:
                flight.fail(error, stage)
            raise
        if flight is not None:
            flight.answered = True

    def webmagic_profile(self) -> Profile:
        site, settings = self.site, self.settings
        self._accepted_statuses = site_settings.accepted_statuses(site, settings)
        if is_inspection(self, settings):  # A look at one page must not store, notify or dequeue.
            self.pipelines, self.listeners, self.scheduler = (), (), None
        self._build_outputs()
        sources = [self.downloader, *self.downloaders, self.proxy_provider]
        return Profile(
            prepare=self._prepare,
            attach=self._attach,
            site=site,
            scheduler=self.scheduler,
            listeners=self.listeners,
            pipelines=self.pipelines,
            closing_order=[*sources, self.processor, *self.pipelines],
            closes=self.closes_components,
            retries=site_settings.retry_policy_of(site, settings),
            pause=site_settings.pause_of(site, settings),
            poll_every=self.empty_sleep_time / 1000,
            accepted_statuses=self._accepted_statuses,
        )

    def _build_components(self) -> None:
        if self.processor is None:
            raise ConfigurationError(f"Set {type(self).__name__}.processor to a PageProcessor.")
        crawler = self.crawler
        self.processor = instance_of(self.processor, crawler, "processor", "process")
        self.downloaders = [
            instance_of(each, crawler, "downloaders", "download") for each in self.downloaders
        ]
        for name, method in _OPTIONAL_COMPONENTS.items():
            if getattr(self, name) is not None:
                setattr(self, name, instance_of(getattr(self, name), crawler, name, method))
        for java_name in ("getSite", "get_site"):
            if callable(getattr(type(self.processor), java_name, None)):
                raise ConfigurationError(f"Give the processor a site attribute, not {java_name}().")
        self.site = getattr(self.processor, "site", None) or Site()
        if not isinstance(self.site, Site):
            raise ConfigurationError(f"The processor's site is {self.site!r}, not a Site.")
        self.scope = Scope(self.site)

    def _build_outputs(self) -> None:
        """Later than the rest, so that their ``from_crawler`` finds the crawler complete."""
        crawler = self.crawler
        self.listeners = [listener_instance(each, crawler) for each in self.listeners]
        self.pipelines = [
            instance_of(each, crawler, "pipelines", "process") for each in self.pipelines
        ]
        if any(isinstance(pipeline, PageModelPipeline) for pipeline in self.pipelines):
            raise ConfigurationError(
                "A PageModelPipeline takes models: list it as ModelPipeline().put(Model, pipeline)."
            )

    def _read_start_urls(self) -> None:
        """``-a start_urls=`` gives one string: a list of URLs, or the name of a file."""
        given: Any = self.start_urls
        if isinstance(given, str):
            given = _BETWEEN_URLS.split(given.strip()) if "://" in given else read_targets(given)
        self.start_urls = list(given)
        for target in self.start_urls:
            try:
                self.scope.add_start_host(host_of(getattr(target, "url", target)))
            except InvalidRequestError as error:
                raise ConfigurationError(f"Bad start URL: {error}") from None
        if type(self).start is ProcessorSpider.start:
            self.scope.require_settled()

    def _attach(self, run: Run) -> None:
        self.run = run

    async def _prepare(self, seeded: asyncio.Event) -> None:
        while not (self.scope.is_settled or seeded.is_set()):
            await asyncio.sleep(0.01)
        self.scope.require_settled()
        login = getattr(self.processor, "login", None)
        if login is None or getattr(login, "__func__", None) is PageProcessor.login:
            return
        loop = asyncio.get_running_loop()

        def fetch_blocking(target: str | Request) -> Page:
            return asyncio.run_coroutine_threadsafe(self._fetch(target), loop).result()

        fetch = self._fetch if inspect.iscoroutinefunction(login) else fetch_blocking
        await self.run.threads.call(login, fetch)

    async def _fetch(self, target: str | Request) -> Page:
        request = Request(target) if isinstance(target, str) else target
        host_of(request.url)
        built = to_scrapy(request, self)
        built.meta["dont_cache"] = built.meta["allow_offsite"] = True
        response = await self.crawler.engine.download_async(built)
        if response.status >= 400 and response.status not in self._accepted_statuses:
            raise status_error(response)
        return page_of(response, request, self.site)

    def _queue_links(self, page: Page, flight: Flight | None) -> list[scrapy.Request]:
        if not (page.targets and self.spawn_url):
            return []
        if self._router is None:  # Built late, when every extension has connected its signals.
            self._router = LinkRouter(self, self.run.worker)
        return self._router.route(page, flight.claim if flight else None)

    async def _store(self, results: ResultItems, flight: Flight | None) -> None:
        writes: list[Future[Any]] = []
        if flight is not None:
            flight.writes, flight.had_results = writes, bool(results)
        for pipeline in self.pipelines:
            write = await self.run.threads.call(pipeline.process, results, self.run.task)
            if isinstance(write, Future):
                writes.append(write)
        if flight is not None:
            flight.spent_parts = results.spent_parts
