"""Follows docs/deployment.md, with the commands on the page."""

import re

import pytest

from tests.control.test_status_page import browser, page  # noqa: F401
from tests.deployment.terminal import Terminal, Walkthrough
from tests.support import wait_until
from webmagic_scrapy import Job

BOOKS = 600


def with_fewer_books(text):
    return re.sub(r"\b2,?000\b", str(BOOKS), text)


@pytest.fixture
def walkthrough(tmp_path, opensearch):
    with Terminal(tmp_path) as terminal:
        yield Walkthrough(terminal, opensearch.url)


@pytest.mark.timeout(420)
def test_every_book_is_indexed_once_although_a_worker_is_killed(walkthrough, opensearch, page):  # noqa: F811
    terminal = walkthrough.terminal
    walkthrough.follow("Start the servers")
    assert '"spiders": 3, "status": "ok"' in walkthrough.follow("Deploy the project")
    walkthrough.follow("Start two workers")
    printed = walkthrough.follow("Start the API and the status page")

    page.goto(re.search(r"Open (\S+)", printed)[1])
    workers, progress = page.locator(".workers tbody tr"), page.locator(".headline")
    wait_until(lambda: workers.count() == 2)
    assert page.locator(".state").inner_text() == "idle"

    [post] = walkthrough.blocks("Post a batch")
    assert terminal.run(with_fewer_books(post)) == f'{{"added":{BOOKS},"duplicates":0}}\n'
    with Job("indexer", f"redis://{walkthrough.address('redis')}/0") as job:
        wait_until(lambda: sum(worker.rate > 0 for worker in job.status().worker_info) == 2)
        assert '"prevstate": "running"' in walkthrough.follow("Kill a worker")
        assert job.status().state == "running"
    wait_until(lambda: re.match(rf"\d\d?% \d+ of {BOOKS}", progress.inner_text()))

    printed = walkthrough.follow("Check the result")
    [promised] = walkthrough.blocks("Check the result", "text")
    times = r'"started_at": [\d.]+, "finished_at": [\d.]+'
    assert re.sub(times, "...", printed) == with_fewer_books(promised)
    books = opensearch.documents("books").values()
    assert sorted(int(book["number"]) for book in books) == list(range(1, BOOKS + 1))
    assert {book["shelf"] for book in books} == {"Warehouse"}
    wait_until(lambda: f"100% {BOOKS} of {BOOKS}" in progress.inner_text())

    stop_workers, stop_servers = walkthrough.blocks("Stop")
    assert "Told 1 worker" in terminal.run(stop_workers)
    wait_until(lambda: workers.count() == 0)
    terminal.run(stop_servers)
    assert terminal.run("wait; jobs -r") == ""
