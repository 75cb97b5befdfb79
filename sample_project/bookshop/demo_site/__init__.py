"""A small bookshop to crawl, served on loopback. Your own project needs none of this."""

from threading import Thread

from bookshop.demo_site.server import ShopServer


def serve_in_background() -> str:
    """Serve on a free port until the process ends, and return the home page's URL."""
    server = ShopServer(port=0)
    Thread(target=server.serve_forever, daemon=True).start()
    return f"{server.origin}/"
