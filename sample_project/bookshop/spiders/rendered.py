"""The shelf that a script builds, read in Chromium. It needs the ``render`` extra."""

from collections.abc import AsyncIterator
from urllib.parse import urljoin

from bookshop import demo_site
from webmagic_scrapy import Page, PageProcessor, ProcessorSpider, Render, Request, Site


class BargainsProcessor(PageProcessor):
    site = Site.me().set_sleep_time(100).set_render(Render(wait_for="li.book"))

    def process(self, page: Page) -> None:
        page.put_field("bargains", page.html.css("li.book a", "text").all())


class RenderedSpider(ProcessorSpider):
    name = "rendered"
    processor = BargainsProcessor

    async def start(self) -> AsyncIterator[str | Request]:
        for url in self.start_urls or [demo_site.serve_in_background()]:
            yield urljoin(url, "/shelves/bargains")
