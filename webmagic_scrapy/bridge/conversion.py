"""Between WebMagic's requests and pages and Scrapy's requests and responses."""

import copy
import re
from functools import lru_cache
from typing import Any

import scrapy
from scrapy.http import Response, TextResponse
from scrapy.utils.request import request_from_dict
from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)
from w3lib.url import safe_url_string

from webmagic_scrapy.checks import codec_for, retry_after_seconds
from webmagic_scrapy.errors import HttpStatusError, InvalidRequestError
from webmagic_scrapy.page import Page
from webmagic_scrapy.request import Request
from webmagic_scrapy.schedulers.payloads import write_values
from webmagic_scrapy.schedulers.values import class_name, find_class, from_json
from webmagic_scrapy.site import Site

REQUEST_KEY = "webmagic_request"
"""The meta key under which a Scrapy request carries the WebMagic request that it stands for."""
DECODED_FLAG = "decoded"
"""Marks a response made from text, as a browser's is, so that no charset is applied to it."""
TRANSPORTS_HANDLER = "webmagic"
"""The named download handler for requests with a browser or a downloader of their own."""

_READY_TO_SEND = re.compile(r"https?://[a-z0-9.-]+(?::\d+)?/[\w\-.~!$&()*+,;=:@/?%#]*", re.ASCII)
_PART_DEFAULTS = {"method": "GET", "encoding": "utf-8"}
_declared_encoding = lru_cache(maxsize=256)(http_content_type_encoding)


def to_scrapy(request: Request, spider: scrapy.Spider) -> scrapy.Request:
    if request.scrapy_parts is None:
        return _build(request)
    parts, request.scrapy_parts = from_json(request.scrapy_parts), None
    kind = find_class(parts.pop("class")) if "class" in parts else scrapy.Request
    if not issubclass(kind, scrapy.Request):
        raise TypeError(f"{kind.__name__} is not a Scrapy request")
    if kind is not scrapy.Request:
        parts["_class"] = kind
    parts["headers"] = [
        (n.encode("latin-1"), v.encode("latin-1")) for n, v in parts.get("headers", ())
    ]
    carries_request = parts.pop("carries_request", False)
    built = request_from_dict({"url": request.url} | parts, spider=spider)
    if carries_request:
        built.meta[REQUEST_KEY] = request
    return built


def from_scrapy(original: scrapy.Request, spider: scrapy.Spider) -> Request:
    """A request for the queue, from which ``to_scrapy`` builds ``original`` again."""
    parts = _parts_of(original, spider)
    request: Request
    if (carried := original.meta.get(REQUEST_KEY)) is None:
        request = Request(original.url)
        request.method = original.method
    else:
        # Spider middlewares had their say. Usually they changed nothing.
        request = copy.copy(carried)
        if original.url != _build(request).url:
            request.url = original.url
    request.priority = original.priority
    request.depth = original.meta.get("depth", 0)
    if carried is None or parts != _parts_of(_build(request), spider):
        if parts["url"] == request.url:
            del parts["url"]
        request.scrapy_parts = parts | ({"carries_request": True} if carried else {})
    return request


def _build(request: Request) -> scrapy.Request:
    url, headers, body = request.url, request.headers, request.request_body
    if not _READY_TO_SEND.fullmatch(url) or "/." in url:
        url = safe_url_string(url, codec_for(request.query_charset or "utf-8"))
    if body is not None and not any(name.lower() == "content-type" for name in headers):
        headers = headers | {"Content-Type": body.content_type}
    # Verbatim, so that nothing between here and the server respells the URL.
    meta = {REQUEST_KEY: request, "verbatim_url": True, "depth": request.depth}
    if request.render or request.downloader:
        meta["download_handler"] = TRANSPORTS_HANDLER
    return scrapy.Request(
        url,
        method=request.method,
        headers=headers,
        body=body.body if body else None,
        priority=request.priority,
        meta=meta,
    )


def _parts_of(request: scrapy.Request, spider: scrapy.Spider) -> dict[str, Any]:
    try:
        parts = request.to_dict(spider=spider)
    except ValueError as error:
        raise InvalidRequestError(f"{request} cannot be queued: {error}") from None
    del parts["id"], parts["parent_id"]
    if parts.pop("_class", None):
        parts["class"] = class_name(type(request))
    parts["headers"] = [
        [name.decode("latin-1"), value.decode("latin-1")]
        for name, values in parts["headers"].items()
        for value in values
    ]
    # A spider that copies a response's meta also copies our notes on it, credentials among them.
    ours = (REQUEST_KEY, "_webmagic")
    meta = {key: value for key, value in parts.pop("meta").items() if not str(key).startswith(ours)}
    keywords = parts.pop("cb_kwargs")
    stored: dict[str, Any] = write_values(parts, "request attribute") | {
        "meta": write_values(meta, "meta key"),
        "cb_kwargs": write_values(keywords, "callback argument"),
    }
    return {
        name: value
        for name, value in stored.items()
        if value and parts.get(name, True) and value != _PART_DEFAULTS.get(name)
    }


def request_of(response: Response) -> Request:
    """The WebMagic request behind a response, even if the spider sent a Scrapy request."""
    request: Request | None = response.meta.get(REQUEST_KEY)
    if request is None:
        assert response.request is not None
        request = Request(response.meta.get("redirect_urls", [response.url])[0])
        request.method, request.depth = response.request.method, response.meta.get("depth", 0)
    return request


def page_of(response: Response, request: Request, site: Site) -> Page:
    if isinstance(made := getattr(response, "webmagic_page", None), Page):
        return made  # By the user's own downloader.
    page = Page(request)
    page.response, page.bytes, page.status_code = response, response.body, response.status
    assert response.request is not None
    if "redirect_urls" in response.meta or response.url != response.request.url:
        page.set_final_url(response.url)
    if not request.binary_content:
        page.charset, page.raw_text = _decode(response, request.charset or site.charset, site)
    return page


def _decode(response: Response, chosen: str | None, site: Site) -> tuple[str, str]:
    if DECODED_FLAG in response.flags and isinstance(response, TextResponse):
        return response.encoding, response.text
    body = response.body
    content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    if chosen is not None:
        return chosen, body.decode(codec_for(chosen), "replace").removeprefix("\ufeff")
    if not read_bom(body)[0]:
        # What html_to_unicode would find too, but only after handing the GIL to another thread.
        if declared := _declared_encoding(content_type):
            return declared, to_unicode(body, declared)
        if site.default_charset and not html_body_declared_encoding(body):
            return _decode(response, site.default_charset, site)
    return html_to_unicode(content_type, body, url=response.url)


def status_error(response: Response) -> HttpStatusError:
    asked = (response.headers.get(b"Retry-After") or b"").decode("latin-1")
    return HttpStatusError(response.status, retry_after_seconds(asked))
