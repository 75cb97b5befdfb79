"""Rendering: survival under faults, and speed against scrapy-playwright's defaults.

python benchmarks/rendering.py [pages] [pages for the speed comparison] [deadline in ms]
"""

import asyncio
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from aiohttp import web

TABS = 4
IMAGES = 3
IMAGE_SECONDS = 1.0

PAGE = """<!DOCTYPE html><title>{number}</title><body>{images}<script>
fetch("/data/{number}").then(answer => answer.text()).then(text => {{
  if (text) document.body.appendChild(document.createElement("h1")).textContent = text;
}});
</script>"""

SPIDER_HEADER = """
import json, time, scrapy
URLS = json.load(open("urls.json"))

def record(url, title):
    with open("pages.jsonl", "a") as file:
        file.write(json.dumps([time.time(), url, title]) + "\\n")
"""
OURS = f"""
from webmagic_scrapy import *

class Titles(PageProcessor):
    site = Site.me().set_sleep_time(0).set_retry_times(0)
    site.set_render(Render(wait_for="h1", timeout=DEADLINE))

    def process(self, page):
        record(page.request.url, page.html.xpath("//h1/text()").get())

class FailedList(SpiderListener):
    def on_error(self, request, error):
        record(request.url, None)

class Ours(ProcessorSpider):
    name, processor, listeners, start_urls, threads = "ours", Titles, [FailedList], URLS, {TABS}
    custom_settings = {{"ADDONS": {{"webmagic_scrapy.Addon": 500}}}}
"""
DEFAULTS = f"""
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

class Defaults(scrapy.Spider):
    name = "defaults"
    custom_settings = {{
        "DOWNLOAD_HANDLERS": {{"http": ScrapyPlaywrightDownloadHandler}},
        "CONCURRENT_REQUESTS": {TABS},
        "CONCURRENT_REQUESTS_PER_DOMAIN": {TABS},
    }}

    async def start(self):
        for url in URLS:
            wait = [PageMethod("wait_for_selector", "h1")]
            yield scrapy.Request(url, meta={{"playwright": True, "playwright_page_methods": wait}})

    def parse(self, response):
        record(response.url, response.css("h1::text").get())
"""


@dataclass
class Figures:
    good_pages: int
    extracted: int
    bad_pages: int
    bad_pages_failed: int
    browsers_killed: int
    early_megabytes: float
    late_megabytes: float
    peak_megabytes: float
    processes_left: int
    our_pages_a_second: float
    default_pages_a_second: float

    @property
    def memory_growth(self) -> float:
        return self.late_megabytes / self.early_megabytes

    @property
    def speed_up(self) -> float:
        return self.our_pages_a_second / self.default_pages_a_second


def is_bad(number: int) -> bool:
    return number % 10 == 9


def number_of(url: str) -> int:
    return int(url.rpartition("/")[2])


@contextmanager
def slow_image_site() -> Iterator[str]:
    async def page(request: web.Request) -> web.Response:
        number = request.match_info["number"]
        # On other ports, as on a CDN, so that they take no connection from pages and their data.
        images = "".join(f'<img src="{host}/image/{number}">' for host in hosts[1:])
        return web.Response(
            text=PAGE.format(number=number, images=images), content_type="text/html"
        )

    async def data(request: web.Request) -> web.Response:
        number = int(request.match_info["number"])
        return web.Response(text="" if is_bad(number) else f"title {number}")

    async def image(request: web.Request) -> web.Response:
        await asyncio.sleep(IMAGE_SECONDS)
        return web.Response(text="<svg/>", content_type="image/svg+xml")

    application = web.Application()
    application.add_routes(web.get(f"/{f.__name__}/{{number}}", f) for f in (page, data, image))
    loop, runner = asyncio.new_event_loop(), web.AppRunner(application, access_log=None)
    loop.run_until_complete(runner.setup())
    for _ in range(1 + IMAGES):
        loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    hosts = [f"http://{host}:{port}" for host, port in runner.addresses]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield hosts[0]
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Worker:
    """A ``scrapy runspider`` process."""

    def __init__(self, folder: Path, spider: str, urls: list[str]) -> None:
        folder.mkdir()
        (folder / "spider.py").write_text(SPIDER_HEADER + spider)
        (folder / "urls.json").write_text(json.dumps(urls))
        self._pages = folder / "pages.jsonl"
        self._pages.touch()
        launch = {
            "executable_path": shutil.which("chromium"),
            "args": ["--disable-gpu", "--disable-quic"],
        }
        command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-L", "CRITICAL"]
        command += ["-s", f"PLAYWRIGHT_LAUNCH_OPTIONS={json.dumps(launch)}"]
        self.process = subprocess.Popen(command, cwd=folder)

    def pages(self) -> list[Any]:
        return [json.loads(line) for line in self._pages.read_text().split("\n")[:-1]]

    def family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]


def megabytes(processes: list[psutil.Process]) -> float:
    """Proportional set size, which counts the pages that Chromium's processes share only once."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def kill_browser(family: list[psutil.Process]) -> bool:
    for process in family:
        with suppress(psutil.Error):
            if process.name() == "chromium" and process.parent().name() != "chromium":
                process.kill()
                return True
    return False


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def survive(worker: Worker, pages: int) -> dict[str, Any]:
    kills_due, kills = [pages * 0.3, pages * 0.6], 0
    samples: list[tuple[int, float]] = []
    seen: set[psutil.Process] = set()
    while worker.process.poll() is None:
        done, family = len(worker.pages()), worker.family()
        seen.update(family)
        if done < pages:
            samples.append((done, megabytes(family)))
        # The second kill waits until the new browser is serving pages.
        if kills < len(kills_due) and done >= kills_due[kills] and kill_browser(family):
            kills += 1
            kills_due = [max(due, len(worker.pages()) + 2) for due in kills_due]
        time.sleep(0.5)

    def memory_at(page: float) -> float:
        nearest = sorted(samples, key=lambda sample: abs(sample[0] - page))[:5]
        return statistics.median(size for _, size in nearest)

    titles = {number_of(url): title for _, url, title in worker.pages()}
    bad = sum(map(is_bad, range(pages)))
    return {
        "good_pages": pages - bad,
        "extracted": sum(title == f"title {number}" for number, title in titles.items()),
        "bad_pages": bad,
        "bad_pages_failed": sum(title is None and is_bad(n) for n, title in titles.items()),
        "browsers_killed": kills,
        "early_megabytes": memory_at(pages * 0.2),
        "late_megabytes": memory_at(pages),
        "peak_megabytes": max(size for _, size in samples),
        "processes_left": sum(map(is_alive, seen)),
    }


def pages_a_second(worker: Worker, pages: int) -> float:
    """From the end of the first round of tabs, so that start-up counts for neither side."""
    worker.process.wait()
    times = [when for when, url, title in worker.pages() if title == f"title {number_of(url)}"]
    if len(times) != pages:
        raise RuntimeError(f"only {len(times)} of {pages} good pages were extracted")
    return float((pages - TABS) / (times[-1] - times[TABS - 1]))


def measure(pages: int = 1000, speed_pages: int = 200, deadline: int = 3000) -> Figures:
    ours = f"DEADLINE = {deadline}\n{OURS}"
    with slow_image_site() as host, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        urls = [f"{host}/page/{number}" for number in range(max(pages, 2 * speed_pages))]
        good = [url for url in urls if not is_bad(number_of(url))][:speed_pages]
        return Figures(
            **survive(Worker(folder / "faults", ours, urls[:pages]), pages),
            our_pages_a_second=pages_a_second(Worker(folder / "ours", ours, good), speed_pages),
            default_pages_a_second=pages_a_second(
                Worker(folder / "defaults", DEFAULTS, good), speed_pages
            ),
        )


def main() -> None:
    figures = measure(*map(int, sys.argv[1:]))
    for name in (*vars(figures), "memory_growth", "speed_up"):
        print(f"{name.replace('_', ' '):24}{round(getattr(figures, name), 2):>10}")


if __name__ == "__main__":
    main()
