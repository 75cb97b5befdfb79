import time

import pytest

from tests.fleet.fleet import Gate, finish_all, key_names
from tests.support.site import Answer, page


def crawl_again(fleet):
    fleet.site.hits.clear()
    fleet.add("/")
    assert fleet.job.wait(60)
    return fleet.site.paths()


@pytest.mark.parametrize(
    ("persist", "second_run"),
    [(False, ["/", "/p/0", "/p/1", "/p/2"]), (True, ["/", "/p/1", "/p/2"])],
)
def test_a_second_run_refetches_the_list_and_what_failed(any_fleet, site, persist, second_run):
    site.add_pages(2)
    site.routes["/p/1"] = Answer("", 404)
    arguments = ("-a", f"start_urls={site.url()} {site.url()}")
    assert "1 start URLs already seen" in any_fleet.run(*arguments, SCHEDULER_PERSIST=persist).log
    site.hits.clear()
    site.add_pages(3)
    any_fleet.run(*arguments, SCHEDULER_PERSIST=persist)
    assert site.paths() == second_run


def test_seen_urls_expire_and_then_take_no_room(fleet, redis_server, site):
    site.add_pages(1)
    fleet.start(WEBMAGIC_RESIDENT=True, WEBMAGIC_SEEN_TTL=2)
    assert crawl_again(fleet) == ["/", "/p/0"]
    time.sleep(2.1)
    assert "seen" not in key_names(redis_server)
    assert crawl_again(fleet) == ["/", "/p/0"]


def test_a_flush_forgets_persistent_urls(fleet, site):
    site.add_pages(1)
    fleet.start(WEBMAGIC_RESIDENT=True, SCHEDULER_PERSIST=True)
    assert [crawl_again(fleet), crawl_again(fleet)] == [["/", "/p/0"], ["/"]]
    fleet.job.flush()
    assert crawl_again(fleet) == ["/", "/p/0"]


def test_flush_on_start_drops_an_abandoned_batch_but_not_a_live_one(fleet, site):
    site.routes.update({"/": (gate := Gate(page("index", "/child"))), "/child": page("child")})
    fleet.add("/abandoned")
    first = fleet.start("-a", f"start_urls={site.url()}", SCHEDULER_FLUSH_ON_START=True)
    gate.await_visitors()
    second = fleet.start(SCHEDULER_FLUSH_ON_START=True)
    fleet.await_workers(2)
    gate.open()
    finish_all([first, second])
    assert site.paths() == ["/", "/child"]
    assert fleet.events("finish") == [[2, 2, 0]]


def test_what_was_in_flight_at_a_flush_adds_nothing_to_the_next_batch(any_fleet, site):
    fleet = any_fleet
    site.routes.update({"/old": (gate := Gate(page("old", "/child"))), "/new": page("new")})
    fleet.add("/old", "/waiting")
    fleet.start(WEBMAGIC_RESIDENT=True)
    gate.await_visitors()
    fleet.job.flush()
    fleet.add("/new")
    gate.open()
    assert fleet.job.wait(60)
    assert site.paths() == ["/old", "/new"]
    assert fleet.events("finish") == [[2, 1, 0]]
