"""Worker processes that share one job, and ways to hold them at a chosen point."""

import textwrap
import threading
from collections import Counter

from tests.support import wait_until
from tests.support.site import page
from webmagic_scrapy import Job
from webmagic_scrapy.schedulers import FileCacheQueueScheduler, RedisScheduler

SHORT_LEASE = 1

_HELPERS = """
Follow.site.set_time_out(120_000)  # Gates hold pages for as long as a busy machine needs.

def first_time(what):
    try:
        open(f"{what}.happened", "x").close()
    except FileExistsError:
        return False
    return True

def die():
    os.kill(os.getpid(), signal.SIGKILL)

def await_file(name):
    while not os.path.exists(name):
        time.sleep(0.02)
"""
_SPIDER = """
class FleetSpider(ProcessorSpider):
    name = "fleet"
    processor, pipelines, listeners = Follow, [Save()], [Recorder]
"""


class Fleet:
    def __init__(self, crawls, site, redis_url=None, params=None):
        self.crawls, self.site, self.events = crawls, site, crawls.events
        if redis_url:
            self.scheduler = RedisScheduler(redis_url, params)
            self.settings = {"WEBMAGIC_SCHEDULER": "redis", "REDIS_URL": redis_url}
            self.settings["REDIS_PARAMS"] = params or {}
        else:
            self.scheduler = FileCacheQueueScheduler(crawls.folder / "job")
            self.settings = {"JOBDIR": "job"}
        self.job = Job("fleet", self.scheduler)
        self.change("")

    def change(self, source):
        """Run ``source`` after FleetSpider is defined. It may replace the spider's parts."""
        self.write(_SPIDER + textwrap.dedent(source))

    def write(self, source):
        """Use another spider, which must be named "fleet"."""
        self.crawls.write(f"{_HELPERS}\nBASE = {self.site.base!r}\n{textwrap.dedent(source)}")

    def add(self, *paths):
        return self.job.add(*map(self.site.url, paths))

    def start(self, *arguments, **settings):
        return self.crawls.start(*arguments, **self.settings | settings)

    def run(self, *arguments, code=0, **settings):
        return self.start(*arguments, **settings).finish(code)

    def start_together(self, count, **settings):
        """None takes work before all have joined. Unless they are resident, add some first."""
        self.job.pause()
        workers = [self.start(**settings) for _ in range(count)]
        self.await_workers(count)
        self.job.resume()
        return workers

    def await_workers(self, count):
        wait_until(lambda: self.job.status().workers == count)

    def saved(self):
        return Counter(self.events("saved"))

    def fetched(self):
        return Counter(self.site.paths())

    def close(self):
        self.scheduler.close()


class Gate:
    """A route that keeps its visitors waiting until it is opened."""

    def __init__(self, answer=None):
        self.visitors = []
        self._answer = answer
        self._opened = threading.Event()

    def __call__(self, hit):
        self.visitors.append(hit.path)
        self._opened.wait(120)
        return self._answer or page(hit.path.rpartition("/")[2])

    def await_visitors(self, count=1):
        wait_until(lambda: len(self.visitors) >= count)

    def open(self):
        self._opened.set()


def in_turn(*answers):
    """A route that gives each answer once, and the last one from then on."""
    remaining = list(answers)

    def route(hit):
        answer = remaining.pop(0) if len(remaining) > 1 else remaining[0]
        return answer(hit) if callable(answer) else answer

    return route


def finish_all(workers):
    for worker in workers:
        worker.finish()


def titles(count):
    """What is saved when each page of ``site.add_pages(count)`` is saved once."""
    return Counter(["index", *map(str, range(count))])


def key_names(server):
    return {key.decode().rpartition("}:")[2] for key in server.client.keys("webmagic:*")}
