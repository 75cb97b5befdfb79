import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest


def listing(*rows):
    items = "".join(
        f'<li class="story row"><b>{section}</b><a href="/story/{number}">read</a></li>'
        for section, number in rows
    )
    return f'<span id="total"> 3 </span><ul>{items}</ul><nav><a href="/list/2">more</a></nav>'


PAGES = {
    "/list/1": listing(("world", 1), ("体育", 2)),
    "/list/2": listing(("world", 3)),
    "/story/1": '<h1>First</h1><p class="author">Ada</p><div class="body"><p>a b</p><p>c</p></div>'
    '<a class="tag" href="/t/x">x</a><a class="tag" href="/t/blank"> </a>',
    "/story/2": '<h1>第二</h1><div class="body"><p>one</p></div>',
    "/story/3": '<p class="author">Bo</p><div class="body"><p>no title</p></div>',
}
PRICES = '{"rows": [{"price": 12.50, "count": "3", "note": {"a": [1]}}, {"price": 7}]}'


class NewsSite(BaseHTTPRequestHandler):
    def do_GET(self):
        is_proxy = self.path.startswith("http://")
        self.answer(
            "<h1>Proxied</h1>" if is_proxy and "story" in self.path else PAGES.get(self.path)
        )

    def do_POST(self):
        sent = unquote(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer(f'{{"sent": {json.dumps(sent)}, "data": {PRICES}}}')

    def answer(self, body):
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len((body or "").encode())))
        self.end_headers()
        self.wfile.write((body or "").encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def news_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), NewsSite) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
