import shutil

import pytest

from tests.control.support import TOKEN, urls
from tests.support import missing
from webmagic_scrapy.errors import HttpStatusError

try:
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    sync_playwright = None

OFFLINE = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
OFFLINE += ["--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=\"document.title='run'\"><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or missing("chromium")
    with (sync_playwright or missing("playwright"))() as playwright:
        expect.set_options(timeout=30_000)
        with playwright.chromium.launch(executable_path=program, args=OFFLINE) as chromium:
            yield chromium


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def service(serve, on_redis):
    on_redis.job().add(*urls(20))
    return serve(*on_redis.options)


def test_the_page_shows_nothing_until_it_is_given_the_token(page, service):
    page.goto(service.url)
    page.get_by_label("Token").fill("not-the-right-token")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("not the service's")
    assert "news" not in page.content()
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="news")).to_contain_text("no worker is alive")


def test_the_page_follows_a_job_with_no_outside_assets(page, service, on_redis, redis_server):
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    redis_server.client.config_set("maxmemory", "64mb")
    page.goto(f"{service.url}#token={TOKEN}")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "0")
    assert page.url == service.url

    on_redis.worker(host="crawler-1", rate=4).finish(5)
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "25")
    expect(page.get_by_role("cell", name="crawler-1")).to_be_visible()
    expect(page.locator("#store")).to_contain_text("MB of 64 MB")
    line = page.locator(".line").get_attribute("d")
    assert (line.split("L")[0].endswith(",100"), line.split("L")[-1]) == (True, "1000,0")

    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert on_redis.job().status().state == "paused"
    assert all(url.startswith(service.url) and TOKEN not in url for url in asked)
    assert errors == []


def test_failures_are_text_and_can_be_retried(page, service, on_redis):
    worker = on_redis.worker(host=MARKUP)
    worker.fail(1, ValueError(MARKUP))
    worker.fail(6, HttpStatusError(503))
    page.goto(f"{service.url}#token={TOKEN}")
    rows = page.locator(".failures tr")
    expect(rows).to_have_count(5)
    expect(page.get_by_text(MARKUP)).to_have_count(2)
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(7)

    rows.first.get_by_role("button", name="Retry").click()
    expect(rows).to_have_count(6)
    assert {failure.cause for failure in on_redis.job().failures()} == {"HTTP 503"}
    page.get_by_role("button", name="Retry all").click()
    expect(rows).to_have_count(0)
    assert on_redis.job().status().waiting == 20


def test_an_outage_is_shown_until_it_ends(page, service, redis_server):
    page.goto(f"{service.url}#token={TOKEN}")
    expect(page.get_by_role("region", name="news")).to_be_visible()
    redis_server.kill()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    redis_server.start()
    expect(page.get_by_text("No jobs yet")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
