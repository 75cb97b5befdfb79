"""Every use of Scrapy's private or undocumented parts. Each has its own test."""

import asyncio
import ssl
from collections.abc import Callable, Iterable, Set
from functools import cached_property, lru_cache, partial
from http.cookiejar import Cookie
from ipaddress import ip_address
from typing import Any

import aiohttp
from pydispatch import dispatcher
from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.httpobj import urlparse_cached

from webmagic_scrapy.bridge.scope import split_domain

_MAX_HEADER_BYTES = 65_536
_SLOT_META_KEYS = frozenset({"delay", "_delay_deadline", "download_slot"})
_ip_address = lru_cache(maxsize=1024)(ip_address)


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


def is_dropping_downloads(engine: ExecutionEngine) -> bool:
    return engine._stop_mode == "fast"


def cancel_items(engine: ExecutionEngine) -> None:
    """Cancel the tasks that carry items through Scrapy's pipelines, so that their requests end."""
    for task in asyncio.all_tasks():
        frame = getattr(task.get_coro(), "cr_frame", None)
        if frame and getattr(frame.f_locals.get("callable_"), "__self__", None) is engine.scraper:
            task.cancel()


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


def header_pairs(headers: Headers) -> list[tuple[str, str]]:
    """Headers is a dict of lists of bytes, and its own methods take time by its size squared."""
    return [
        (name.decode(), value.decode(errors="replace"))
        for name, values in dict.items(headers)
        for value in values
    ]


def header_bytes(headers: Headers) -> int:
    return sum(
        len(name) + len(value) + 4 for name, values in dict.items(headers) for value in values
    )


def headers_from(pairs: Iterable[tuple[bytes, bytes]]) -> Headers:
    spellings: dict[bytes, bytes] = {}
    grouped: dict[bytes, list[bytes]] = {}
    for name, value in pairs:
        grouped.setdefault(spellings.setdefault(name.lower(), name), []).append(value)
    headers = Headers()
    dict.update(headers, grouped)
    return headers


class _Session:
    """Adds a limit on each read, and room for long headers, to every request."""

    def __init__(self, session: aiohttp.ClientSession, read_timeout: float | None) -> None:
        self._request, self.close = session.request, session.close
        self._timeout = lru_cache(maxsize=16)(
            partial(aiohttp.ClientTimeout, sock_connect=read_timeout, sock_read=read_timeout)
        )

    def request(self, method: str, url: Any, *, timeout: Any, **options: Any) -> Any:
        limits = self._timeout(total=getattr(timeout, "total", timeout))
        return self._request(
            method, url, timeout=limits, max_field_size=_MAX_HEADER_BYTES, **options
        )


class AiohttpHandler(AiohttpDownloadHandler):
    """Scrapy's handler, with its connection pool and TLS settings laid open."""

    experimental = False

    def __init__(self, crawler: Crawler, read_timeout: float | None) -> None:
        super().__init__(crawler)
        self.session = _Session(self._session, read_timeout)
        self._session = self.session  # type: ignore[assignment]
        self.ssl_context: ssl.SSLContext = self._ssl_context

    def _extract_proxy_url_with_creds(self, request: Request) -> str | None:
        """Scrapy leaves a "/" in the password unquoted, and the error then shows the password."""
        url = super()._extract_proxy_url_with_creds(request)
        if url is None or "@" not in url:
            return url
        scheme, _, rest = url.partition("://")
        return f"{scheme}://{rest.replace('/', '%2F', rest.rpartition('@')[0].count('/'))}"

    @staticmethod
    def response_details(answer: Any) -> dict[str, Any]:
        """What the handler's response class noted before the connection went back to the pool."""
        return {
            "certificate": answer._ssl_object and answer._ssl_object.getpeercert(binary_form=True),
            "ip_address": _ip_address(answer._peername[0]),
            "protocol": f"HTTP/{answer.version.major}.{answer.version.minor}",
        }


class GatedDownloader(Downloader):
    """Lets a subclass say when a middleware, or the per-host slots, can be passed by."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._unslotted: set[asyncio.Task[Any] | None] = set()
        methods = self.middleware.methods["process_request"]
        steps: list[Any] = []
        for method in methods:
            if (gate := self.request_gate(getattr(method, "__self__", None))) is None:
                steps.append(method)
                continue
            if not (steps and isinstance(steps[-1], _Gates)):
                steps.append(_Gates())
            steps[-1].members.append((gate, method))
        methods.clear()
        methods.extend(step.process_request if isinstance(step, _Gates) else step for step in steps)

    def request_gate(self, middleware: Any) -> Callable[[Request], object] | None:
        """A test that is false when the middleware's plain ``process_request`` would do nothing."""
        return None

    def needs_slots(self) -> bool:
        return True

    @cached_property
    def _uses_slots(self) -> bool:
        return self.needs_slots()

    async def _enqueue_request(self, request: Request) -> Response:
        if (
            self._uses_slots
            or not self._accepting_requests
            or not _SLOT_META_KEYS.isdisjoint(request.meta)
            or request in self.middleware._unscheduled_requests
        ):
            return await super()._enqueue_request(request)
        self._unslotted.add(task := asyncio.current_task())
        try:
            return await self.handlers.download_request_async(request)
        except asyncio.CancelledError:
            raise DownloadCancelledError("dropped by a fast shutdown") from None
        finally:
            self._unslotted.discard(task)

    async def stop(self) -> int:
        dropped = sum(task.cancel() for task in self._unslotted if task)
        return dropped + await super().stop()


class _Gates:
    """Neighbouring middlewares as one step, since each step costs more than its gate."""

    def __init__(self) -> None:
        self.members: list[tuple[Callable[[Request], object], Any]] = []

    def process_request(self, request: Request) -> Any:
        for gate, method in self.members:
            if gate(request) and (result := method(request=request)) is not None:
                return result
        return None
