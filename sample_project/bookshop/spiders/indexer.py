"""A resident worker: URLs in from Redis, books out to OpenSearch. See docs/deployment.md."""

from typing import Any, Self

from scrapy.crawler import Crawler

from bookshop.spiders.books import BooksProcessor
from webmagic_scrapy import ProcessorSpider
from webmagic_scrapy.listeners import WebhookListener
from webmagic_scrapy.pipelines import ElasticsearchPipeline


class IndexerSpider(ProcessorSpider):
    name = "indexer"
    processor = BooksProcessor
    threads = 4
    custom_settings = {
        "WEBMAGIC_SCHEDULER": "redis",
        "WEBMAGIC_RESIDENT": True,
        "WEBMAGIC_LEASE": 5,  # Short, so that you can watch a dead worker's requests come back.
    }

    @classmethod
    def from_crawler(cls, crawler: Crawler, index: str = "books", **arguments: Any) -> Self:
        settings = crawler.settings
        return super().from_crawler(
            crawler,
            pipelines=[ElasticsearchPipeline(settings["SEARCH_URL"], index)],
            listeners=[WebhookListener(settings["WEBHOOK_URL"])],
            **arguments,
        )
