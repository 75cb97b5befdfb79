"""A resident spider inside a web app: post URLs, and read their pages' titles.

    pip install starlette uvicorn
    uvicorn examples.asgi_app:app
    curl 127.0.0.1:8000/urls -d http://127.0.0.1:8700/books/1
    curl 127.0.0.1:8000/results

The spider has a thread and an event loop of its own, so it never holds up the app's. The app
fetches whatever it is sent: add your own authentication before you open it to a network.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import Request as WebRequest
from starlette.responses import JSONResponse
from starlette.routing import Route

from webmagic_scrapy import (
    Page,
    PageProcessor,
    Pipeline,
    Request,
    ResultItems,
    Site,
    Spider,
    SpiderListener,
    Task,
)
from webmagic_scrapy.errors import InvalidRequestError


class TitleProcessor(PageProcessor):
    site = Site.me().set_sleep_time(100)

    def process(self, page: Page) -> None:
        page.put_field("title", page.html.xpath("//title/text()").get())


class RecentResults(Pipeline, SpiderListener):
    """Stands in for your database. The spider's threads write to it while the app reads."""

    def __init__(self) -> None:
        self.rows: deque[dict[str, object]] = deque(maxlen=1000)

    def process(self, result_items: ResultItems, task: Task) -> None:
        self.rows.append({"url": result_items.request.url, "title": result_items.get("title")})

    def on_error(self, request: Request, error: Exception) -> None:
        self.rows.append({"url": request.url, "error": str(error)})


@asynccontextmanager
async def lifespan(app: Starlette) -> AsyncIterator[dict[str, object]]:
    results = RecentResults()
    spider = (
        Spider.create(TitleProcessor())
        .add_pipeline(results)
        .set_spider_listeners([results])
        .thread(4)
        .set_exit_when_complete(False)
    )
    await asyncio.to_thread(spider.start)
    try:
        yield {"spider": spider, "results": results}
    finally:
        await asyncio.to_thread(spider.close)  # Pages in progress end first.


async def add_urls(request: WebRequest) -> JSONResponse:
    urls = (await request.body()).decode(errors="replace").split()
    try:
        request.state.spider.add_url(*urls)
    except InvalidRequestError as error:
        return JSONResponse({"error": str(error)}, status_code=400)
    return JSONResponse({"accepted": len(urls)}, status_code=202)


async def list_results(request: WebRequest) -> JSONResponse:
    return JSONResponse(list(request.state.results.rows))


app = Starlette(
    routes=[Route("/urls", add_urls, methods=["POST"]), Route("/results", list_results)],
    lifespan=lifespan,
)
