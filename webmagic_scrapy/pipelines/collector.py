"""Pipelines that keep results in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar

from webmagic_scrapy.pipelines.page_model import Model, PageModelPipeline
from webmagic_scrapy.results import ResultItems
from webmagic_scrapy.roles import Pipeline

if TYPE_CHECKING:
    from webmagic_scrapy.task import Task

Result = TypeVar("Result")


class CollectorPipeline(Pipeline, Generic[Result]):
    """Base of pipelines whose ``process`` appends something to ``collected``."""

    def __init__(self) -> None:
        self.collected: list[Result] = []


class ResultItemsCollectorPipeline(CollectorPipeline[ResultItems]):
    def process(self, result_items: ResultItems, task: Task) -> None:
        self.collected.append(result_items)


class CollectorPageModelPipeline(PageModelPipeline[Model]):
    def __init__(self) -> None:
        self.collected: list[Model] = []

    def process(self, model: Model, task: Task) -> None:
        self.collected.append(model)
