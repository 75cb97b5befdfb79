"""Installs the transports for a ProcessorSpider; the add-on calls this last."""

from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings

if TYPE_CHECKING:
    from webmagic_scrapy.bridge.spider import ProcessorSpider


def set_up(spider: "ProcessorSpider", settings: BaseSettings) -> None:
    return
