"""An ordered crawl: read every price list, and only then the pages of the cheapest books.

    (cd sample_project && python -m bookshop.demo_site) &
    python examples/two_stages.py http://127.0.0.1:8700/

Each stage is a batch. ``on_finish`` comes when a batch's last page, retries included, has left the
pipelines, and what it adds is the next batch. The prices are kept in memory here; with several
workers, keep them in a database, since any one of the workers may get ``on_finish``.
"""

import sys
from decimal import Decimal

from webmagic_scrapy import (
    Page,
    PageProcessor,
    Pipeline,
    Request,
    ResultItems,
    Site,
    Spider,
    SpiderListener,
    Task,
)

BOOKS_WANTED = 3


class ShopProcessor(PageProcessor):
    site = Site.me().set_sleep_time(100)

    def process(self, page: Page) -> None:
        if rank := page.request.get_extra("rank"):
            title, author = page.html.css("h1", "text"), page.html.css(".author", "text")
            page.put_field("line", f"{rank}. {title}, by {author}")
            return
        page.add_target_requests(page.html.links().regex(r".*/shelves/.*").all())
        prices = {
            str(row.links()): Decimal(str(row.css(".price", "text").regex(r"[\d.]+")))
            for row in page.html.css("li.book").nodes()
        }
        page.put_field("prices", prices)


class CheapestBooks(Pipeline, SpiderListener):
    def __init__(self) -> None:
        self.prices: dict[str, Decimal] = {}
        self.lines: list[str] = []

    def process(self, result_items: ResultItems, task: Task) -> None:
        if line := result_items.get("line"):
            self.lines.append(line)
        else:
            self.prices.update(result_items["prices"])

    def on_finish(self, task: Task) -> None:
        print(f"Stage {task.batch_id} finished: {task.done} pages, {task.failed} failed")
        # With a price list missing, the ranking could be wrong.
        if task.batch_id == 1 and not task.failed:
            cheapest = sorted(self.prices, key=self.prices.__getitem__)[:BOOKS_WANTED]
            task.add(*(Request(url).put_extra("rank", n) for n, url in enumerate(cheapest, 1)))


def main(home_url: str) -> int:
    books = CheapestBooks()
    spider = Spider.create(ShopProcessor()).add_pipeline(books).set_spider_listeners([books])
    spider.add_url(home_url).thread(4).run()
    for line in sorted(books.lines):
        print(line)
    return 1 if spider.failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
