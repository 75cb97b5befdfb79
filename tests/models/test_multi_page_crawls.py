import inspect
from dataclasses import dataclass, replace
from typing import Annotated

from tests.support import wait_until
from tests.support.site import page
from webmagic_scrapy import Site
from webmagic_scrapy.models import (
    CollectorPageModelPipeline,
    ExtractBy,
    ExtractByUrl,
    MultiPageModel,
    MultiPagePipeline,
    OOSpider,
    target_url,
)


@target_url(r"http://*/story/\w+/\d+")
@dataclass
class Story(MultiPageModel):
    page_key: Annotated[str, ExtractByUrl(r"story/(\w+)")]
    page: Annotated[int, ExtractByUrl(r"(\d+)$")]
    other_pages: Annotated[list[int], ExtractBy("//a/@href")]
    text: Annotated[str, ExtractBy("//h1/text()")]

    def combine(self, other):
        return replace(self, text=f"{self.text} {other.text}")


def serve_stories(site, *names):
    for name in names:
        site.routes |= {f"/story/{name}/{n}": page(f"{name}{n}", 3, 2, 1) for n in (1, 2, 3)}
    return [site.url(f"/story/{name}/2") for name in names]


def test_a_model_pipeline_gets_whole_articles(site):
    stories = CollectorPageModelPipeline()
    spider = OOSpider.create(Site.me().set_sleep_time(0), stories, Story).add_pipeline(
        MultiPagePipeline()
    )
    spider.add_url(*serve_stories(site, "a", "b")).thread(4).run()
    assert sorted(story.text for story in stories.collected) == ["a1 a2 a3", "b1 b2 b3"]
    assert spider.stats["item_scraped_count"] == 2


SPIDER = """
from dataclasses import dataclass, replace
from typing import Annotated
from webmagic_scrapy.models import *

{story}

class Store(Pipeline):
    def process(self, result_items, task):
        record("part", [result_items.request.url, os.getpid()])
        if {pause_if}:
            record("paused")
            while not os.path.exists("go"):
                time.sleep(0.02)
        for story in result_items.models:
            record("saved", story.text)

class Stories(ProcessorSpider):
    name = "stories"
    processor = ModelPageProcessor(Follow.site, Story)
    pipelines = [MultiPagePipeline, Store]
    start_urls = {urls}
"""


def start_worker(crawls, redis_server, urls, pause_if):
    crawls.write(SPIDER.format(story=inspect.getsource(Story), urls=urls, pause_if=pause_if))
    return crawls.start(WEBMAGIC_SCHEDULER="redis", REDIS_URL=redis_server.url, WEBMAGIC_LEASE=1)


def test_parts_from_two_live_workers_make_one_article(site, crawls, redis_server):
    urls = serve_stories(site, "a")
    first = start_worker(crawls, redis_server, urls, pause_if="True")
    wait_until(lambda: crawls.events("paused"))
    second = start_worker(crawls, redis_server, urls, pause_if="False")
    wait_until(lambda: len({worker for _, worker in crawls.events("part")}) == 2)
    (crawls.folder / "go").touch()
    first.finish()
    second.finish()
    assert crawls.events("saved") == ["a1 a2 a3"]
    assert redis_server.client.keys("*parts*") == []


def test_an_article_survives_a_kill_before_it_is_whole_and_one_after(site, crawls, redis_server):
    urls = serve_stories(site, "a")
    for kills, pause_if in enumerate(["result_items.request.url[-1] == '3'", "result_items"]):
        worker = start_worker(crawls, redis_server, urls, pause_if)
        wait_until(lambda kills=kills: len(crawls.events("paused")) > kills)
        worker.kill()
    assert crawls.events("saved") == []
    start_worker(crawls, redis_server, urls, pause_if="False").finish()
    assert set(crawls.events("saved")) == {"a1 a2 a3"}
