import signal
from itertools import count

from tests.fleet.fleet import SHORT_LEASE, Gate, finish_all, in_turn, titles
from tests.support import wait_until
from tests.support.redis_server import SlowLink
from tests.support.site import page


def test_a_live_owner_keeps_a_page_for_longer_than_its_lease(fleet, site):
    site.routes["/"] = page("slow")
    fleet.change("FleetSpider.pipelines = [Save(5)]")
    fleet.add("/")
    finish_all(fleet.start_together(3, WEBMAGIC_LEASE=2))
    assert (fleet.fetched(), fleet.saved()) == ({"/": 1}, {"slow": 1})


def test_a_frozen_owner_wakes_to_change_nothing_and_works_on(fleet, site):
    old, new = Gate(page("old", "/old-child", "/shared")), Gate(page("new", "/shared"))
    site.routes.update({"/": in_turn(old, new), "/shared": page("shared")})
    fleet.add("/")
    frozen = fleet.start(WEBMAGIC_LEASE=SHORT_LEASE)
    old.await_visitors()
    frozen.process.send_signal(signal.SIGSTOP)
    heir = fleet.start()
    new.await_visitors()
    old.open()
    frozen.process.send_signal(signal.SIGCONT)
    wait_until(lambda: fleet.saved()["old"])
    fleet.await_workers(2)
    status = fleet.job.status()
    assert (status.total, status.in_progress, status.done) == (1, 1, 0)
    new.open()
    finish_all([frozen, heir])
    assert fleet.fetched() == {"/": 2, "/shared": 1}
    assert fleet.events("finish") == [[1, 2, 0]]


def test_lost_replies_repeat_nothing_and_lose_nothing(redis_server, fleet, site):
    site.add_pages(60)
    fleet.add("/")
    with SlowLink(redis_server) as link:
        exchanges = count(1)
        link.loses_reply = lambda reply: b'"resync"' in reply and next(exchanges) % 5 == 0
        worker = fleet.run(REDIS_URL=link.url, WEBMAGIC_THREADS=4)
    assert "The store is back" in worker.log
    assert fleet.saved() == titles(60)
    assert fleet.events("finish") == [[1, 61, 0]]


def test_workers_share_the_load(fleet, site):
    site.routes["*"] = gate = Gate()
    fleet.add(*(f"/p/{n}" for n in range(30)))
    workers = fleet.start_together(3, WEBMAGIC_THREADS=4)
    gate.await_visitors(12)
    status = fleet.job.status()
    assert (status.in_progress, status.waiting) == (12, 18)  # Nobody hoards.
    gate.open()
    finish_all(workers)
    savers = {pid for kind, _, pid in fleet.crawls.lines("events.jsonl") if kind == "saved"}
    assert savers == {worker.process.pid for worker in workers}
