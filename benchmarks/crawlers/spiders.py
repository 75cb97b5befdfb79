import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

import lxml.etree
import lxml.html
import scrapy

from crawlers.plan import FIELDS, LINK_PATTERN, SHAPE, START_URLS
from crawlers.processors import Story, StoryProcessor
from webmagic_scrapy import ProcessorSpider
from webmagic_scrapy.models import ModelPageProcessor

WANTED = re.compile(LINK_PATTERN)


class Processor(ProcessorSpider):
    name = "processor"
    processor = StoryProcessor
    start_urls = START_URLS
    threads = 32


class Model(Processor):
    name = "model"
    processor = ModelPageProcessor(StoryProcessor.site, Story)


class Ordinary(scrapy.Spider):
    """As Scrapy's tutorial would write it."""

    name = "ordinary"

    async def start(self) -> Any:
        for url in START_URLS:
            yield scrapy.Request(url)

    def parse(self, response: Any) -> Iterator[Any]:
        if SHAPE == "api":
            data = response.json()["data"]
            yield {name: data[name] for name in FIELDS}
            return
        yield {name: response.xpath(path).get() for name, path in FIELDS.items()}
        for link in response.xpath("//a/@href").getall():
            if WANTED.match(link):
                yield response.follow(link)


class Tuned(Ordinary):
    """What a Scrapy user can get alone: a seen set of strings, and lxml without parsel."""

    name = "tuned"
    seen = set(START_URLS)
    links = lxml.etree.XPath("//a/@href", smart_strings=False)
    fields = {name: lxml.etree.XPath(path, smart_strings=False) for name, path in FIELDS.items()}

    def parse(self, response: Any) -> Iterator[Any]:
        tree = lxml.html.fromstring(response.text)
        yield {name: find(tree)[0] for name, find in self.fields.items()}
        for link in self.links(tree):
            if link not in self.seen and WANTED.match(link):
                self.seen.add(link)
                yield scrapy.Request(urljoin(response.url, link))
