"""The pipelines and the webhook in real crawls."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.pipelines.mock_server import Reply, bulk_reply
from tests.pipelines.samples import NEVER
from tests.support import wait_until
from tests.support.site import page
from webmagic_scrapy import Job

PAGES = 30
TITLES = sorted(["index", *map(str, range(PAGES))])


def write_spider(crawls, site, pipelines, listeners="", preamble=""):
    site.add_pages(PAGES)
    crawls.write(
        f"""
from webmagic_scrapy.listeners import WebhookListener
from webmagic_scrapy.pipelines import *
{preamble}
class News(ProcessorSpider):
    name = "news"
    processor = Follow
    start_urls = [{site.url()!r}]
    pipelines = [{pipelines}]
    listeners = [Recorder(), {listeners}]
"""
    )


def indexer(server, index="news", **options):
    options = {"flush_seconds": NEVER, "retry_seconds": 0.01} | options
    return f"ElasticsearchPipeline({server.url!r}, {index!r}, **{options!r})"


def on_redis(redis_server):
    return {"WEBMAGIC_SCHEDULER": "redis", "REDIS_URL": redis_server.url, "WEBMAGIC_LEASE": 2}


def titles(documents):
    return sorted(document["title"] for document in documents.values())


def test_one_thread_fills_a_batch_and_the_webhook_follows_it(crawls, site, server):
    write_spider(crawls, site, indexer(server), f"WebhookListener('{server.url}/s3cret')")
    crawl = crawls.run(WEBMAGIC_THREADS=1, LOG_LEVEL="DEBUG")
    *bulks, webhook = server.calls
    assert len(bulks) <= 2
    assert titles(server.indexed) == TITLES
    summary = json.loads(webhook.body)
    assert (summary["job"], summary["done"], summary["failed"]) == ("news", len(TITLES), 0)
    assert 0 < summary["started_at"] <= summary["finished_at"]
    assert "s3cret" not in crawl.log


def test_next_page_links_are_followed_while_their_pages_wait_to_be_indexed(crawls, site, server):
    server.fault = Reply(503)
    write_spider(crawls, site, indexer(server))
    site.routes["/"] = page("index", "/p/0")
    site.routes.update({f"/p/{n}": page(n, f"/p/{n + 1}") for n in range(PAGES - 1)})
    crawl = crawls.start(WEBMAGIC_THREADS=1)
    wait_until(lambda: f"/p/{PAGES - 1}" in site.paths(), timeout=20)
    server.fault = None
    crawl.finish()
    assert titles(server.indexed) == TITLES


def test_a_script_indexes_each_model_of_a_page_in_every_run(crawls, site, server):
    site.routes["/"] = "<li><b>a</b></li><li><b>b</b></li>"
    crawls.write(
        f"""
from dataclasses import dataclass
from typing import Annotated
from webmagic_scrapy.models import ExtractBy, ModelPageProcessor, ModelPipeline, extract_by
from webmagic_scrapy.pipelines import *

@extract_by("//li", multi=True)
@dataclass
class Row:
    title: Annotated[str, ExtractBy("//b/text()")]

indexer = {indexer(server)}
for _ in range(2):
    spider = Spider.create(ModelPageProcessor(Follow.site, Row))
    spider.add_pipeline(ModelPipeline().put(Row, JsonFilePageModelPipeline("out")))
    spider.set_uuid("rows").add_pipeline(indexer).add_url({site.url()!r}).run()
"""
    )
    subprocess.run([sys.executable, "spider.py"], cwd=crawls.folder, check=True)
    assert [titles(call.documents) for call in server.calls] == [["a", "b"]] * 2
    assert len(server.indexed) == len(list(crawls.folder.glob("out/rows/Row@*.json"))) == 2


def test_a_resident_worker_indexes_without_closing(crawls, site, server):
    write_spider(crawls, site, indexer(server))
    crawl = crawls.start(WEBMAGIC_RESIDENT=True)
    wait_until(lambda: crawls.events("finish"))
    assert titles(server.indexed) == TITLES
    crawl.interrupt().finish()


def test_a_refused_document_fails_only_its_request(crawls, site, server):
    server.script.extend([bulk_reply(201), bulk_reply((400, "mapper_parsing_exception"))])
    write_spider(crawls, site, indexer(server, batch_size=1))
    crawls.run()
    assert crawls.events("error") == [[site.url("/p/0"), "DeliveryError"]]
    assert crawls.events("finish") == [[1, PAGES, 1]]


def test_an_outage_holds_the_crawl_back_and_fails_nothing(crawls, site, server):
    server.fault = Reply(503)
    write_spider(crawls, site, indexer(server, batch_size=2))
    crawl = crawls.start()
    wait_until(lambda: len(server.calls) >= 7)
    assert len(site.hits) < PAGES
    server.fault = None
    crawl.finish()
    assert crawls.events("finish") == [[1, len(TITLES), 0]]
    assert titles(server.indexed) == TITLES


def test_a_worker_stopped_in_an_outage_hands_its_pages_back(crawls, site, server):
    server.fault = Reply(503)
    write_spider(crawls, site, indexer(server, batch_size=2))
    crawl = crawls.start(JOBDIR="job", WEBMAGIC_STOP_TIMEOUT=1)
    wait_until(lambda: len(server.calls) >= 5)
    crawl.interrupt().finish()
    assert crawls.events("finish") == crawls.events("error") == []
    server.fault = None
    crawls.run(JOBDIR="job")
    assert crawls.events("finish") == [[1, len(TITLES), 0]]
    assert titles(server.indexed) == TITLES


def test_a_killed_workers_buffer_is_indexed_once_by_the_next(
    crawls, site, server, redis_server, opensearch
):
    preamble = """
class KillOnce(Pipeline):
    def process(self, result_items, task):
        if result_items["title"] == "24" and not os.path.exists("killed"):
            open("killed", "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
"""
    pipelines = f"{indexer(opensearch, 'killed', batch_size=10)}, KillOnce()"
    write_spider(crawls, site, pipelines, f"WebhookListener({server.url!r})", preamble)
    crawls.start(**on_redis(redis_server)).finish(code=-9)
    assert Job("news", redis_server.url).status().done <= 20
    crawls.run(**on_redis(redis_server))
    assert titles(opensearch.documents("killed")) == TITLES
    assert [json.loads(call.body)["done"] for call in server.calls] == [len(TITLES)]


def test_the_next_worker_repeats_an_unanswered_webhook_with_its_key(
    crawls, site, server, redis_server
):
    server.fault = Reply(503)
    write_spider(crawls, site, "", f"WebhookListener({server.url!r}, retry_seconds={NEVER})")
    crawl = crawls.start(**on_redis(redis_server))
    wait_until(lambda: server.calls)
    crawl.kill()
    server.fault = None
    crawls.run(**on_redis(redis_server))
    first, repeat = server.calls[:2]
    assert first.headers["Idempotency-Key"] == repeat.headers["Idempotency-Key"]
    assert first.body == repeat.body


def test_a_file_that_cannot_be_written_fails_its_request(crawls, site):
    preamble = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
"""
    write_spider(crawls, site, "JsonFilePipeline('out')", preamble=preamble)
    site.routes["/p/7"] = f"<h1>{'x' * 600_000}</h1>"
    crawls.run(LOG_LEVEL="INFO")
    assert crawls.events("error") == [[site.url("/p/7"), "OSError"]]
    stored = {file: json.loads(file.read_bytes()) for file in crawls.folder.glob("out/news/*")}
    assert titles(stored) == [title for title in TITLES if title != "7"]


def test_the_manuals_sqlite_pipeline(crawls, site):
    manual = (Path(__file__).parents[2] / "docs/pipelines.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(import sqlite3.*?)```", manual, re.S)[1]
    write_spider(crawls, site, "SqlitePipeline()", preamble=example)
    site.routes["/p/7"] = "no title"
    crawls.run()
    assert crawls.events("error") == [[site.url("/p/7"), "IntegrityError"]]
    with closing(sqlite3.connect(crawls.folder / "news.db")) as db:
        assert db.execute("select count(*) from news").fetchone() == (PAGES,)
