from datetime import UTC, datetime

import pytest

from tests.support.site import page
from webmagic_scrapy import HttpRequestBody, Request
from webmagic_scrapy.errors import InvalidRequestError


def test_priorities_then_first_in_first_out(any_fleet, site):
    site.routes["*"] = page()
    priorities = {"/c": 0, "/a": 0, "/b": 0, "/z": 5, "/y": -1}
    any_fleet.job.add(*(Request(site.url(path)).set_priority(n) for path, n in priorities.items()))
    any_fleet.run()
    assert site.paths() == ["/z", "/c", "/a", "/b", "/y"]


def test_posts_to_one_url_are_all_sent_unless_they_share_a_dedupe_key(fleet, site):
    def post(number):
        body = HttpRequestBody.form({"page": number})
        return Request(site.url("/list")).set_method("POST").set_request_body(body)

    site.routes["/list"] = page()
    keyed = [post(3).set_dedupe_key("three") for _ in range(2)]
    assert fleet.job.add(post(1), post(2), post(2), *keyed) == 4
    fleet.run()
    assert [hit.body for hit in site.hits] == [b"page=1", b"page=2", b"page=2", b"page=3"]


def test_every_part_of_a_request_reaches_another_process(any_fleet, site):
    site.routes["/"] = page("中文").encode("gbk")
    extras = {"pair": (1, "a"), "when": datetime(2020, 1, 2, tzinfo=UTC), "by_number": {1: b"\xff"}}
    request = Request(site.url()).set_method("PUT").set_extras(extras).set_priority(7)
    request.set_request_body(HttpRequestBody.custom(bytes(range(256)), "application/x-raw"))
    request.add_header("X-Token", "t").add_cookie("sid", "1").set_charset("gbk")
    any_fleet.change("""
        class Witness(SpiderListener):
            def on_success(self, request):
                record("request", [repr(request.extras), request.priority])

        FleetSpider.listeners = [Witness]
    """)
    any_fleet.job.add(request)
    any_fleet.run()
    (hit,) = site.hits
    assert (hit.method, hit.body) == ("PUT", bytes(range(256)))
    sent = [hit.headers[name] for name in ("Content-Type", "X-Token", "Cookie")]
    assert sent == ["application/x-raw", "t", "sid=1"]
    assert any_fleet.events("request") == [[repr(extras), 7]]
    assert any_fleet.saved() == {"中文": 1}


def test_an_extra_that_cannot_be_stored_is_named_and_nothing_is_added(fleet, site):
    with pytest.raises(InvalidRequestError, match="'handle'"):
        fleet.job.add(site.url("/fine"), Request(site.url()).put_extra("handle", object()))
    assert fleet.job.status().total == 0
