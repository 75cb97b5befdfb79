"""Deployed with the sample project: a worker whose pipeline never returns."""

import threading
from pathlib import Path

from bookshop.spiders import indexer

from webmagic_scrapy import Pipeline


class StuckPipeline(Pipeline):
    """Each method leaves a file of its name in ``marks``, and then hangs."""

    def __init__(self, marks):
        self.marks = Path(marks)

    def process(self, result_items, task):
        self.hang_in("process")

    def close(self):
        self.hang_in("close")

    def hang_in(self, method):
        (self.marks / method).touch()
        threading.Event().wait()


class StuckSpider(indexer.IndexerSpider):
    name = "stuck"

    @classmethod
    def from_crawler(cls, crawler, marks, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        spider.pipelines = [StuckPipeline(marks), *spider.pipelines]
        return spider
