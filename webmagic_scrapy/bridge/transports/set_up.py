"""Installs the transports for a ProcessorSpider; the add-on calls this last."""

import scrapy
from scrapy.settings import BaseSettings

from webmagic_scrapy.bridge.conversion import TRANSPORTS_HANDLER
from webmagic_scrapy.bridge.spider import ProcessorSpider
from webmagic_scrapy.bridge.transports.handler import TransportsHandler, renderer_class
from webmagic_scrapy.schedulers.downloader_names import downloader_name


class TransportsMiddleware:
    """Sends every request to the transports. A single request that needs them says so itself."""

    def process_request(self, request: scrapy.Request) -> None:
        if request.url.startswith(("http://", "https://")):
            request.meta.setdefault("download_handler", TRANSPORTS_HANDLER)


def set_up(spider: ProcessorSpider, settings: BaseSettings) -> None:
    settings["DOWNLOAD_HANDLERS_BY_NAME"][TRANSPORTS_HANDLER] = TransportsHandler
    for downloader in (spider.downloader, *spider.downloaders):
        if downloader is not None:
            downloader_name(downloader)  # For requests that another process queued.
    if spider.webmagic.site.render is not None:
        renderer_class()  # Without the extra, stop now rather than fail every page.
    if any(
        way is not None
        for way in (spider.webmagic.site.render, spider.downloader, spider.proxy_provider)
    ):
        settings.setdefault_in_component_priority_dict(
            "DOWNLOADER_MIDDLEWARES", TransportsMiddleware, 950
        )
