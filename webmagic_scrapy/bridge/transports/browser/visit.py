"""One page in one tab: what it may fetch, and when it is done."""

import asyncio
import base64
import json
from contextlib import suppress
from importlib.resources import files
from typing import Any

import scrapy
from playwright.async_api import Error
from scrapy.exceptions import DownloadFailedError, DownloadTimeoutError
from scrapy.http import Response

from webmagic_scrapy.bridge.conversion import REQUEST_KEY
from webmagic_scrapy.bridge.site_settings import accepted_statuses
from webmagic_scrapy.bridge.spider import ProcessorSpider
from webmagic_scrapy.bridge.transports.browser.credentials import Credentials
from webmagic_scrapy.bridge.transports.browser.tab import Event, Tab
from webmagic_scrapy.bridge.transports.responses import finished_response
from webmagic_scrapy.errors import CertificateError, LimitError, SelectorError
from webmagic_scrapy.render import Render

_CAPTURE = files(__package__).joinpath("capture.js").read_text(encoding="utf-8")
_OUR_TYPE_NAMES = {"Fetch": "xhr", "XHR": "xhr", "EventSource": "xhr", "Document": "frame"}
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_LONGEST_WAIT_FOR_QUIET = 3.0


class Visit:
    def __init__(
        self, spider: ProcessorSpider, request: scrapy.Request, options: Render, tab: Tab
    ) -> None:
        self._request, self._options, self._tab = request, options, tab
        self._credentials = Credentials(spider, request, tab)
        self._accepted = accepted_statuses(spider.site, spider.settings)
        self._max_size: int = request.meta.get(
            "download_maxsize", spider.settings.getint("DOWNLOAD_MAXSIZE")
        )
        self._charset = (
            getattr(request.meta.get(REQUEST_KEY), "charset", None) or spider.site.charset
        )
        self._loop = asyncio.get_running_loop()
        self._deadline = self._loop.time() + options.timeout / 1000
        self._has_asked = False
        self._status = 0
        self._headers: dict[str, list[str]] = {}
        self._unrendered: asyncio.Future[Event] = self._loop.create_future()
        """A paused response that there is no point in rendering."""

    async def response(self) -> Response:
        self._tab.on_pause = self._paused
        loading = asyncio.create_task(self._load())
        crash = asyncio.create_task(self._tab.gone.wait())
        try:
            async with asyncio.timeout_at(self._deadline):
                endings: list[asyncio.Future[Any]] = [loading, crash, self._unrendered]
                await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
                if crash.done():
                    raise DownloadFailedError("the page crashed its tab")
                if self._unrendered.done():
                    url, content = await self._take_as_sent(self._unrendered.result())
                else:
                    url, content = loading.result()
                await self._credentials.keep_cookies()
        except TimeoutError:
            raise DownloadTimeoutError(self._describe_timeout()) from None
        except Error as error:
            raise DownloadFailedError(error.message.partition("\n")[0]) from None
        finally:
            self._tab.on_pause = None
            crash.cancel()
            if not loading.cancel():
                loading.exception()  # Or asyncio would log it as never retrieved.
        response = finished_response(self._request, url, self._status, self._headers, content)
        self._check_size(len(response.body))
        return response

    async def _load(self) -> tuple[str, str | bytes]:
        navigation = await self._tab.send("Page.navigate", url=self._request.url)
        if failure := navigation.get("errorText"):
            raise (CertificateError if "ERR_CERT_" in failure else DownloadFailedError)(failure)
        document = await self._capture()
        if self._options.wait_for is None:
            # With no selector to go by, scripts get a while to fetch what they show.
            patience = min(_LONGEST_WAIT_FOR_QUIET, (self._deadline - self._loop.time()) / 2)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._tab.page.wait_for_load_state("networkidle"), patience)
            document = await self._capture()
        return document["url"], document["html"]

    async def _capture(self) -> dict[str, str]:
        selector = self._options.wait_for
        while True:
            try:
                world = await self._tab.send("Page.createIsolatedWorld", frameId=self._tab.frame_id)
                outcome = await self._tab.send(
                    "Runtime.evaluate",
                    expression=f"({_CAPTURE})({json.dumps(selector)})",
                    contextId=world["executionContextId"],
                    awaitPromise=True,
                    returnByValue=True,
                )
            except Error:
                await self._tab.send("Page.getFrameTree")  # Raises unless the page only moved on.
                continue
            if "exceptionDetails" in outcome:
                raise SelectorError(f"wait_for is {selector!r}, which is not standard CSS")
            document: dict[str, str] = outcome["result"]["value"]
            if not document["url"].startswith(("http://", "https://")):
                raise DownloadFailedError("the page left for an address that could not be loaded")
            return document

    async def _paused(self, event: Event) -> None:
        is_main = event["resourceType"] == "Document" and event["frameId"] == self._tab.frame_id
        if "responseStatusCode" not in event and "responseErrorReason" not in event:
            await self._on_request(event, is_main=is_main)
        elif is_main and "responseStatusCode" in event:
            await self._on_page_response(event)
        else:
            await self._resume(event)

    async def _on_request(self, event: Event, *, is_main: bool) -> None:
        url = event["request"]["url"]
        is_blocked = not is_main and _type_of(event) in self._options.block
        if is_blocked or not url.startswith(("http://", "https://")):
            await self._tab.refuse(event)
            return
        changes: dict[str, Any] = {}
        if is_main and not self._has_asked:
            self._has_asked = True
            # The tab's cache is for scripts and styles. The page itself is always asked for.
            added = {"cache-control": "max-age=0"} | await self._credentials.for_page()
            changes["method"] = self._request.method
            if self._request.body:
                changes["postData"] = base64.b64encode(self._request.body).decode()
        else:
            added = await self._credentials.for_url(url)
        if added:
            kept = {n: v for n, v in event["request"]["headers"].items() if n.lower() not in added}
            changes["headers"] = [{"name": n, "value": v} for n, v in (kept | added).items()]
        await self._resume(event, **changes)

    async def _on_page_response(self, event: Event) -> None:
        is_first = not self._status
        self._status, self._headers = event["responseStatusCode"], {}
        for header in event["responseHeaders"]:
            # The cookies come back from the tab, which knows what scripts made of them since.
            if header["name"].lower() != "set-cookie":
                self._headers.setdefault(header["name"], []).append(header["value"])
        if self._is_redirect:
            ends_here = is_first  # Scrapy follows it, by its rules for domains and credentials.
        else:
            ends_here = self._status not in self._accepted or (is_first and not self._is_a_page)
        if ends_here:
            self._unrendered.set_result(event)
        elif (
            is_first and self._charset and self._charset.lower() not in self._header("content-type")
        ):
            await self._relabel(event)
        else:
            await self._resume(event)

    def _header(self, name: str) -> str:
        return next((v[-1].lower() for n, v in self._headers.items() if n.lower() == name), "")

    @property
    def _is_redirect(self) -> bool:
        return 300 <= self._status < 400 and bool(self._header("location"))

    @property
    def _is_a_page(self) -> bool:
        is_html = (self._header("content-type") or "text/html").startswith(_HTML_TYPES)
        is_file = self._header("content-disposition").startswith("attachment")
        return is_html and not is_file and self._status != 204

    async def _relabel(self, event: Event) -> None:
        """The browser takes a new charset only with a new body."""
        try:
            body = await self._read_body(event)
        except (Error, LimitError) as error:
            self._unrendered.set_exception(error)
            return
        await self._tab.send(
            "Fetch.fulfillRequest",
            requestId=event["requestId"],
            responseCode=self._status,
            responseHeaders=[
                *(
                    each
                    for each in event["responseHeaders"]
                    if each["name"].lower() != "content-type"
                ),
                {"name": "Content-Type", "value": f"text/html; charset={self._charset}"},
            ],
            body=base64.b64encode(body).decode(),
        )

    async def _resume(self, event: Event, **changes: Any) -> None:
        await self._tab.send("Fetch.continueRequest", requestId=event["requestId"], **changes)

    async def _take_as_sent(self, event: Event) -> tuple[str, str | bytes]:
        body = b"" if self._is_redirect else await self._read_body(event)
        await self._tab.refuse(event)
        return event["request"]["url"], body

    async def _read_body(self, event: Event) -> bytes:
        taken = await self._tab.send("Fetch.takeResponseBodyAsStream", requestId=event["requestId"])
        body, is_whole = bytearray(), False
        while not is_whole:
            chunk = await self._tab.send("IO.read", handle=taken["stream"])
            data, is_whole = chunk["data"], chunk["eof"]
            body += base64.b64decode(data) if chunk.get("base64Encoded") else data.encode()
            self._check_size(len(body))
        await self._tab.send("IO.close", handle=taken["stream"])
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if self._max_size and size > self._max_size:
            raise LimitError(f"the page is larger than DOWNLOAD_MAXSIZE, {self._max_size} bytes")

    def _describe_timeout(self) -> str:
        selector = self._options.wait_for
        missing = f"{selector!r} did not appear" if selector else "the page did not finish loading"
        return f"{missing if self._status else 'no response'} within {self._options.timeout} ms"


def _type_of(event: Event) -> str:
    """The kind of resource, as ``Render.block`` names it."""
    kind: str = event["resourceType"]
    if kind == "Other" and event["request"]["headers"].get("Accept", "").startswith("image/"):
        return "image"  # The page's icon.
    return _OUR_TYPE_NAMES.get(kind, kind.lower())
