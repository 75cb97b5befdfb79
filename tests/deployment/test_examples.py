import subprocess
import sys
import threading

import pytest
import requests

from tests.deployment.terminal import ROOT
from tests.support import free_port, wait_until
from tests.support.crawl import Crawl
from tests.support.site import Answer


def run_two_stages(url):
    command = [sys.executable, "-X", "utf8", ROOT / "examples/two_stages.py", url]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    print(result.stderr)
    return result.returncode, result.stdout.splitlines()


def price_list(name, price):
    return f'<li class="book"><a href="/books/{name}"></a><span class="price">${price}</span></li>'


@pytest.fixture
def two_lists(site):
    site.routes["/"] = price_list("dear", 10) + '<a href="/shelves/cheap"></a>'
    for name in ("dear", "cheap"):
        site.routes[f"/books/{name}"] = f'<h1>{name}</h1><p class="author">nobody</p>'
    return site


def test_two_stages_rank_the_shops_books(shop):
    assert run_two_stages(shop) == (
        0,
        [
            "Stage 1 finished: 5 pages, 0 failed",
            "Stage 2 finished: 3 pages, 0 failed",
            "1. 聊斋志异, by 蒲松龄",
            "2. Jane Eyre, by Charlotte Brontë",
            "3. Frankenstein, by Mary Shelley",
        ],
    )


def test_the_second_stage_waits_for_a_retry_in_the_first(two_lists):
    answers = iter([Answer("", 503), price_list("cheap", 9)])
    two_lists.routes["/shelves/cheap"] = lambda hit: next(answers)
    code, lines = run_two_stages(two_lists.url())
    assert (code, lines[2:]) == (0, ["1. cheap, by nobody", "2. dear, by nobody"])
    assert two_lists.paths()[:3] == ["/", "/shelves/cheap", "/shelves/cheap"]


def test_a_failure_in_the_first_stage_cancels_the_second(two_lists):
    assert run_two_stages(two_lists.url()) == (1, ["Stage 1 finished: 1 pages, 1 failed"])


class WebApp(Crawl):
    def __init__(self, folder):
        port = free_port()
        command = [sys.executable, "-B", "-m", "uvicorn", "examples.asgi_app:app"]
        command += ["--app-dir", ROOT, "--host", "127.0.0.1", "--port", str(port)]
        super().__init__(command, folder / "uvicorn.log")
        self.url = f"http://127.0.0.1:{port}"

    def post(self, *urls):
        return requests.post(f"{self.url}/urls", data="\n".join(urls))

    def results(self):
        return {row.pop("url"): row for row in requests.get(f"{self.url}/results").json()}

    def result_of(self, url):
        return wait_until(lambda: self.results().get(url))


@pytest.fixture
def app(tmp_path):
    running = WebApp(tmp_path)
    try:
        wait_until(lambda: "Uvicorn running" in running.log or not running.running)
        assert running.running
        yield running
    finally:
        running.kill()
        print(running.log)


def test_the_web_apps_spider_stays_up_for_more_urls_and_ends_with_the_app(app, shop):
    for path, title in (("books/2", "Frankenstein"), ("books/9", "西游记")):
        assert app.post(shop + path).status_code == 202
        assert app.result_of(shop + path) == {"title": title}
    app.post(f"{shop}nowhere")
    assert "404" in app.result_of(f"{shop}nowhere")["error"]

    refused = app.post(f"{shop}books/3", "ftp://127.0.0.1/book")
    assert refused.status_code == 400
    assert "ftp://" in refused.json()["error"]

    app.interrupt().finish()
    assert "Crawled 2 pages, 2 items, 1 failed" in app.log


def test_the_web_app_answers_while_a_download_hangs(app, site):
    release = threading.Event()
    site.routes["/"] = lambda hit: release.wait(60) and "<title>At last</title>"
    app.post(site.url())
    wait_until(site.paths)
    assert app.results() == {}
    release.set()
    assert app.result_of(site.url()) == {"title": "At last"}
