"""``webmagic add`` beside scrapy-redis's scheduler, and ``status`` on a big and a small job.

Run ``python -m benchmarks.bulk_add [URLS]``. It starts a Redis server of its own.
"""

import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import scrapy
from scrapy.utils.test import get_crawler
from scrapy_redis.scheduler import Scheduler

from tests.support.redis_server import RedisProcess
from webmagic_scrapy import Job

SMALL_JOB = 10
STATUS_CALLS = 500


class Figures(NamedTuple):
    urls: int
    add_seconds: float
    """The whole command, with Python's start and the reading of the file."""
    scrapy_redis_seconds: float
    """Only the calls to ``enqueue_request``, and the making of their requests."""
    small_status_seconds: float
    big_status_seconds: float

    @property
    def speedup(self) -> float:
        return self.scrapy_redis_seconds / self.add_seconds


def measure(count: int = 400_000) -> Figures:
    urls = [f"https://shop.example.com/products/{n}?ref=list" for n in range(count)]
    with TemporaryDirectory() as folder, RedisProcess(folder) as server:
        url = server.url
        (file := Path(folder, "urls.txt")).write_text("\n".join(urls))
        started = time.perf_counter()
        command = [sys.executable, "-m", "webmagic_scrapy.control.cli", "add", "big", str(file)]
        subprocess.run([*command, "--redis", url], check=True, stdout=subprocess.DEVNULL)
        add_seconds = time.perf_counter() - started
        with Job("small", url) as small, Job("big", url) as big:
            small.add(*urls[:SMALL_JOB])
            assert big.status().waiting == count
            # In turns, so that a busy moment slows both alike.
            pairs = [(_time_status(small), _time_status(big)) for _ in range(STATUS_CALLS)]
        medians = map(statistics.median, zip(*pairs, strict=True))
        return Figures(count, add_seconds, _time_scrapy_redis(url, urls), *medians)


def _time_status(job: Job) -> float:
    started = time.perf_counter()
    job.status()
    return time.perf_counter() - started


def _time_scrapy_redis(url: str, urls: list[str]) -> float:
    settings = {
        "REDIS_URL": url,
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "TWISTED_REACTOR_ENABLED": False,
    }
    crawler = get_crawler(settings_dict=settings)
    scheduler = Scheduler.from_crawler(crawler)
    scheduler.open(scrapy.Spider.from_crawler(crawler, "theirs"))
    with warnings.catch_warnings(action="ignore"):
        started = time.perf_counter()
        for each in urls:
            scheduler.enqueue_request(scrapy.Request(each))
        seconds = time.perf_counter() - started
    assert len(scheduler) == len(urls)
    return seconds


def main() -> None:
    found = measure(*map(int, sys.argv[1:2]))
    print(f"| {found.urls:,} URLs | Seconds | URLs a second |\n| --- | --- | --- |")
    for name, seconds in (
        ("`webmagic add`", found.add_seconds),
        ("scrapy-redis", found.scrapy_redis_seconds),
    ):
        print(f"| {name} | {seconds:.1f} | {found.urls / seconds:,.0f} |")
    print(f"\n`webmagic add` is {found.speedup:.1f} times as fast.")
    print(
        f"A status takes {found.small_status_seconds * 1000:.2f} ms with {SMALL_JOB} requests "
        f"waiting, and {found.big_status_seconds * 1000:.2f} ms with {found.urls:,}."
    )


if __name__ == "__main__":
    main()
