"""What to crawl, from the environment."""

import os

SITE = os.environ.get("BENCH_SITE", "")
PAGES = int(os.environ.get("BENCH_PAGES", "0"))
SHAPE = SITE.rpartition("/")[2]
LINK_PATTERN = rf".*/{SHAPE}/\d+"
START_URLS = [f"{SITE}/{number}" for number in range(PAGES if SHAPE in ("detail", "api") else 1)]
FIELDS = {
    "title": "//h1[@class='title']/text()",
    "author": "//span[@class='author']/text()",
    "date": "//time/@datetime",
    "summary": "//p[@class='summary']/text()",
}
