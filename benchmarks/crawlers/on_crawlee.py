"""The crawl on Crawlee, with its in-memory storage and parsel."""

import asyncio
import json
import re
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient

from crawlers.plan import FIELDS, LINK_PATTERN, START_URLS


async def crawl(output: Path) -> None:
    at_once = ConcurrencySettings(min_concurrency=32, desired_concurrency=32, max_concurrency=32)
    crawler = ParselCrawler(storage_client=MemoryStorageClient(), concurrency_settings=at_once)
    wanted, lines = re.compile(LINK_PATTERN), []

    @crawler.router.default_handler
    async def handle(context: ParselCrawlingContext) -> None:
        item = {name: context.selector.xpath(path).get() for name, path in FIELDS.items()}
        lines.append(json.dumps(item) + "\n")
        await context.enqueue_links(include=[wanted], strategy="all")

    await crawler.run(START_URLS)
    await asyncio.to_thread(output.write_text, "".join(lines))


if __name__ == "__main__":
    asyncio.run(crawl(Path(sys.argv[1])))
