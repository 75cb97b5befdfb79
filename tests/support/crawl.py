import json
import signal
import subprocess
import sys
import textwrap
from itertools import count

HEADER = """
import asyncio, json, os, signal, time
import scrapy
from webmagic_scrapy import *

def record(kind, value=None):
    with open("events.jsonl", "a") as file:
        file.write(json.dumps([kind, value, os.getpid()]) + "\\n")

class Follow(PageProcessor):
    site = Site.me().set_sleep_time(0).set_retry_sleep_time(50)

    def process(self, page):
        page.add_target_requests(page.html.links().all())
        page.put_field("title", page.html.xpath("//h1/text()").get())

class Recorder(SpiderListener):
    def on_error(self, request, error):
        record("error", [request.url, type(error).__name__])

    def on_finish(self, task):
        record("finish", [task.batch_id, task.done, task.failed])

    def on_complete(self, task):
        record("complete", task.reason)

class Save(Pipeline):
    def __init__(self, seconds=0):
        self.seconds = seconds

    def process(self, result_items, task):
        time.sleep(self.seconds)
        record("saved", result_items.get("title"))
"""


class Crawls:
    """Runs a spider file under ``scrapy runspider``, with HEADER's names at hand."""

    def __init__(self, folder):
        self.folder = folder
        self._numbers = count()
        self._started = []

    def write(self, source, name="spider.py"):
        (self.folder / name).write_text(HEADER + textwrap.dedent(source), encoding="utf-8")

    def start(self, *arguments, file="spider.py", **settings):
        settings = {"ADDONS": {"webmagic_scrapy.Addon": 500}} | settings
        command = ["runspider", file, *arguments]
        for name, value in settings.items():
            command += ["-s", f"{name}={json.dumps(value) if isinstance(value, dict) else value}"]
        return self.scrapy(*command)

    def scrapy(self, *arguments):
        log_file = self.folder / f"log-{next(self._numbers)}.txt"
        self._started.append(Crawl([sys.executable, "-m", "scrapy", *arguments], log_file))
        return self._started[-1]

    def run(self, *arguments, **settings):
        return self.start(*arguments, **settings).finish()

    def events(self, kind):
        return [value for its_kind, value, _ in self.lines("events.jsonl") if its_kind == kind]

    def lines(self, name):
        path = self.folder / name
        lines = path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def close(self):
        for crawl in self._started:
            crawl.kill()
            print(crawl.log[-6000:])


class Crawl:
    def __init__(self, command, log_file):
        self._log_file = log_file
        with log_file.open("w") as log:
            self.process = subprocess.Popen(command, cwd=log_file.parent, stdout=log, stderr=log)

    @property
    def log(self):
        return self._log_file.read_text(encoding="utf-8", errors="replace")

    @property
    def running(self):
        return self.process.poll() is None

    def finish(self, code=0, timeout=120):
        assert self.process.wait(timeout) == code
        return self

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
