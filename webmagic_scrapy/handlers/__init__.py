"""Ready-made processors, and ways to put processors and pipelines together."""

from webmagic_scrapy.handlers.composite import (
    CompositePageProcessor,
    CompositePipeline,
    MatchOther,
    PatternProcessor,
    PatternRequestMatcher,
    RequestMatcher,
    SubPageProcessor,
    SubPipeline,
)
from webmagic_scrapy.handlers.configurable import ConfigurablePageProcessor, ExtractRule
from webmagic_scrapy.handlers.ranges import RequestUtils
from webmagic_scrapy.handlers.simple import SimplePageProcessor
from webmagic_scrapy.models.marks import ExpressionType

__all__ = [
    "CompositePageProcessor",
    "CompositePipeline",
    "ConfigurablePageProcessor",
    "ExpressionType",
    "ExtractRule",
    "MatchOther",
    "PatternProcessor",
    "PatternRequestMatcher",
    "RequestMatcher",
    "RequestUtils",
    "SimplePageProcessor",
    "SubPageProcessor",
    "SubPipeline",
]
