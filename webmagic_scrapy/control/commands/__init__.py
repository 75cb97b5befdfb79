"""The subcommands of ``webmagic``. Each imports Scrapy, rich or aiohttp only once it needs to."""
