import time

from tests.fleet.fleet import finish_all
from tests.support import wait_until
from tests.support.site import Answer, page


def test_three_workers_keep_one_rate_for_a_host_and_starve_no_other(any_fleet, site, other_site):
    fleet, rate = any_fleet, 2
    site.routes["*"] = other_site.routes["*"] = page()
    fleet.add(*(f"/{n}" for n in range(500)))
    fleet.job.add(*(other_site.url(f"/{n}") for n in range(100)))
    fleet.job.pause()
    for _ in range(3):
        fleet.start(WEBMAGIC_THREADS=2, WEBMAGIC_RATE_LIMIT={"127.0.0.1": rate})
    fleet.await_workers(3)
    started = time.monotonic()
    fleet.job.resume()
    wait_until(lambda: len(other_site.hits) == 100 and len(site.hits) >= 6)
    # A busy machine can only make this easier to meet.
    assert len(site.hits) <= 1 + rate * (time.monotonic() - started + 0.1)
    assert site.paths()[0] in ("/0", "/1", "/2")


def test_each_worker_logs_in_before_it_takes_work(fleet, site):
    sessions = iter(range(100))
    site.routes["/login"] = lambda hit: Answer("", 200, {"Set-Cookie": f"sid={next(sessions)}"})
    site.routes["/private"] = lambda hit: (
        page(c) if (c := hit.headers["Cookie"]) else Answer("", 403)
    )
    fleet.change("""
        class Member(Follow):
            def login(self, fetch):
                time.sleep(0.3)
                fetch(BASE + "/login")

        class Together(Pipeline):
            def process(self, result_items, task):
                open(result_items.get("title"), "w").close()
                await_file("sid=0"), await_file("sid=1")

        FleetSpider.processor = Member
        FleetSpider.pipelines.append(Together)
    """)
    fleet.add(*(f"/private?{n}" for n in range(10)))
    finish_all([fleet.start(), fleet.start()])
    assert set(fleet.saved()) == {"sid=0", "sid=1"}
    assert fleet.events("finish") == [[1, 10, 0]]


def test_a_worker_that_cannot_log_in_takes_no_work(fleet, site):
    fleet.change("Follow.login = lambda self, fetch: fetch(BASE + '/login')")
    fleet.add("/private")
    fleet.run(code=1)
    assert site.paths() == ["/login"]
    assert (fleet.job.status().waiting, fleet.events("complete")) == (1, ["start_error"])
