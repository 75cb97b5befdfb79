"""Ready-made pipelines, under WebMagic's names."""

from webmagic_scrapy.pipelines.collector import (
    CollectorPageModelPipeline,
    CollectorPipeline,
    ResultItemsCollectorPipeline,
)
from webmagic_scrapy.pipelines.console import ConsolePageModelPipeline, ConsolePipeline
from webmagic_scrapy.pipelines.page_model import HasKey, PageModelPipeline

__all__ = [
    "CollectorPageModelPipeline",
    "CollectorPipeline",
    "ConsolePageModelPipeline",
    "ConsolePipeline",
    "HasKey",
    "PageModelPipeline",
    "ResultItemsCollectorPipeline",
]
