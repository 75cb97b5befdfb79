"""HTTP for processors, on aiohttp."""

from webmagic_scrapy.bridge.internals import AiohttpDownloadHandler


class HttpHandler(AiohttpDownloadHandler):
    experimental = False
