"""Serve the bookshop by itself, for a browser or for several workers."""

from argparse import ArgumentParser
from contextlib import suppress

from bookshop.demo_site.server import ShopServer

parser = ArgumentParser(prog="python -m bookshop.demo_site", description=__doc__)
parser.add_argument("--port", type=int, default=8700, help="0 picks a free one (default: 8700)")
port = parser.parse_args().port
try:
    server = ShopServer(port)
except (OSError, OverflowError) as error:
    parser.error(f"cannot listen on port {port}: {error}")
print(f"The bookshop is at {server.origin}/", flush=True)
with server, suppress(KeyboardInterrupt):
    server.serve_forever()
