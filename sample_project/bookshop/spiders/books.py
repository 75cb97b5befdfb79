"""Every book in the shop: ``scrapy crawl books -O books.jsonl``."""

import json
from collections.abc import AsyncIterator
from urllib.parse import urljoin

from bookshop import demo_site
from webmagic_scrapy import HttpRequestBody, Page, PageProcessor, ProcessorSpider, Request, Site


class BooksProcessor(PageProcessor):
    site = Site.me().set_sleep_time(100).set_retry_times(3)

    def process(self, page: Page) -> None:
        if page.url.regex(r"/books/\d+").match():
            self.read_book(page)
        elif page.url.regex(r"/api/bargains").match():
            self.read_bargains(page)
        else:
            self.read_shelf(page)

    def read_shelf(self, page: Page) -> None:
        page.add_target_requests(page.html.links().regex(r".*/shelves/.*").all())
        # A book's own page does not name its shelf, so the name travels with the request.
        shelf = page.html.xpath("//h1/text()").get()
        for url in page.html.css("li.book").links().all():
            page.add_target_request(Request(url).put_extra("shelf", shelf))
        # A script fills this shelf. Calling its API is far cheaper than running a browser.
        if page.html.css("#bargains").match():
            page.add_target_request(bargains_request(page, 1))

    def read_bargains(self, page: Page) -> None:
        for url in page.json.json_path("$.books[*].url").all():
            page.add_target_request(Request(url).put_extra("shelf", "Bargains"))
        if next_page := page.json.json_path("$.next_page").get():
            page.add_target_request(bargains_request(page, int(next_page)))

    def read_book(self, page: Page) -> None:
        # The Chinese books' pages are in GBK. They say so, and need no code of their own.
        page.put_field("number", page.url.regex(r"/books/(\d+)").get())
        page.put_field("title", page.html.xpath("//h1/text()").get())
        page.put_field("author", page.html.css(".author", "text").get())
        page.put_field("price", page.html.css(".price", "text").regex(r"[\d.]+").get())
        page.put_field("shelf", page.request.get_extra("shelf"))


def bargains_request(page: Page, number: int) -> Request:
    body = HttpRequestBody.json(json.dumps({"page": number}))
    url = urljoin(str(page.url), "/api/bargains")
    return Request(url).set_method("POST").set_request_body(body)


class BooksSpider(ProcessorSpider):
    name = "books"
    processor = BooksProcessor
    threads = 4

    async def start(self) -> AsyncIterator[str | Request]:
        # For a real site, set start_urls and delete this method.
        for url in self.start_urls or [demo_site.serve_in_background()]:
            yield url
