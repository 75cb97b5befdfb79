"""A site of list and detail pages that fails some requests, and the spider that crawls it."""

import asyncio
import random
import threading
from collections import Counter

from aiohttp import web

from tests.support import free_port

DETAILS_PER_LIST = 99
FAILING_SHARE = 0.02

SPIDER = """
import base64, hashlib, itertools, sys

def extra_for(url):
    return base64.b64encode(hashlib.shake_128(url.encode()).digest(6144)).decode()

class Catalogue(PageProcessor):
    # With the default two retries, three in 400,000 pages would end on the failed list.
    site = Site.me().set_sleep_time(0).set_retry_times(6).set_retry_sleep_time(100)

    def process(self, page):
        url = page.request.url
        if "/detail/" in url and page.request.get_extra("row") != extra_for(url):
            raise ValueError("the extra was damaged")
        for link in page.html.links().all():
            page.add_target_request(Request(link).put_extra("row", extra_for(link)))
        page.put_field("title", page.html.xpath("//h1/text()").get())

class Journal(Pipeline):
    descriptor = os.open("stored.txt", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    pages = itertools.count()

    def process(self, result_items, task):
        os.write(self.descriptor, f"{result_items.get('title')}\\n".encode())
        if next(self.pages) % 1000 == 100:
            record("allocations", sys.getallocatedblocks())

class Finishes(SpiderListener):
    on_finish = Recorder.on_finish

class CatalogueSpider(ProcessorSpider):
    name = "catalogue"
    processor, pipelines, listeners = Catalogue, [Journal], [Finishes]
"""


class CatalogueSite:
    """Each page's title is its path. The seed decides which tries of which pages fail."""

    def __init__(self, lists: int, seed: int) -> None:
        self._lists, self._seed, self._port = lists, seed, free_port()
        self._tries: Counter[str] = Counter()
        self.served = self.refused = 0
        self._started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def list_urls(self) -> list[str]:
        return [f"http://127.0.0.1:{self._port}/list/{n}" for n in range(self._lists)]

    def paths(self) -> set[str]:
        lists = [f"/list/{n}" for n in range(self._lists)]
        return {*lists, *(link for path in lists for link in _links_on(path))}

    def __enter__(self) -> "CatalogueSite":
        self._thread.start()
        self._started.wait(30)
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._ended.set)
        self._thread.join()

    async def _serve(self) -> None:
        self._loop, self._ended = asyncio.get_running_loop(), asyncio.Event()
        runner = web.ServerRunner(web.Server(self._answer, access_log=None))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self._port).start()
        self._started.set()
        await self._ended.wait()
        await runner.cleanup()

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        path = request.path
        self._tries[path] += 1
        if random.Random(f"{self._seed} {path} {self._tries[path]}").random() < FAILING_SHARE:
            self.refused += 1
            return web.Response(status=503)
        self.served += 1
        anchors = "".join(f'<a href="{link}">item</a>' for link in _links_on(path))
        return web.Response(text=f"<h1>{path}</h1>{anchors}", content_type="text/html")


def _links_on(path: str) -> list[str]:
    kind, _, number = path[1:].partition("/")
    return [f"/detail/{number}-{n}" for n in range(DETAILS_PER_LIST)] if kind == "list" else []
