"""Every use of Scrapy's private or undocumented parts. Each has its own test."""

from collections.abc import Callable, Iterable, Set
from http.cookiejar import Cookie
from typing import Any

from pydispatch import dispatcher
from scrapy import Request, Spider
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http.cookies import CookieJar
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.httpobj import urlparse_cached

from webmagic_scrapy.bridge.scope import split_domain

__all__ = ["AiohttpDownloadHandler"]


def requests_in_progress(engine: ExecutionEngine) -> Set[Request]:
    """A request leaves this set once its children are scheduled and its items are through."""
    return engine._slot.inprogress if engine._slot else frozenset()


def is_between_download_and_callback(engine: ExecutionEngine, request: Request) -> bool:
    """True only while the engine schedules what a downloader middleware returned in its place."""
    assert engine.scraper.slot is not None
    return request not in engine.downloader.active and request not in engine.scraper.slot.active


def wake(engine: ExecutionEngine) -> None:
    """Make the engine ask the scheduler now, not at its next heartbeat."""
    if engine._slot:
        engine._slot.nextcall.schedule()


def start_is_exhausted(engine: ExecutionEngine) -> bool:
    return engine._start is None


def spider_middleware_methods(engine: ExecutionEngine, name: str) -> list[Callable[..., Any]]:
    return [method for method in engine.scraper.spidermw.methods[name] if method is not None]


def receivers(crawler: Crawler, signal: object) -> list[Callable[..., Any]]:
    return list(dispatcher.liveReceivers(dispatcher.getAllReceivers(crawler, signal)))


def is_failure_in_disguise(error: IgnoreRequest) -> bool:
    """Scrapy "ignores" a redirect loop and a compression bomb, which are failed downloads."""
    return str(error).startswith(("max redirections reached", "Ignored response"))


def is_inspection(spider: Spider, settings: BaseSettings) -> bool:
    """Whether this is ``scrapy parse``, ``fetch``, ``check`` or ``shell``, not a real job."""
    in_shell = settings["DUPEFILTER_CLASS"] == "scrapy.dupefilters.BaseDupeFilter" and (
        settings.getpriority("DUPEFILTER_CLASS") == SETTINGS_PRIORITIES["command"]
    )
    return in_shell or type(spider).start.__module__.startswith("scrapy.commands.")


class OfflineCookiesMiddleware(CookiesMiddleware):
    """Scrapy's own downloads the public suffix list at the first cookie, blocking the loop."""

    def _process_cookies(
        self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        host = urlparse_cached(request).hostname or ""
        for cookie in cookies:
            domain = cookie.domain.lstrip(".")
            if split_domain(domain).domain:
                jar.set_cookie_if_ok(cookie, request)
            elif domain == host:  # A public suffix can hold only its own cookies.
                cookie.domain = host
                jar.set_cookie_if_ok(cookie, request)
