import pytest

from tests.fleet.fleet import Gate, finish_all, in_turn, titles
from tests.support import wait_until
from tests.support.redis_server import RedisProcess
from tests.support.site import page
from webmagic_scrapy.errors import StoreWipedError


def test_workers_sit_out_an_outage_longer_than_their_lease(tmp_path, fleet_on, site):
    with RedisProcess(
        tmp_path / "redis", "--appendonly", "yes", "--appendfsync", "always"
    ) as server:
        fleet, gate = fleet_on(server.url), Gate()
        site.add_pages(40)
        site.routes.update({f"/p/{n}": gate for n in range(10, 40)})
        fleet.add("/")
        workers = fleet.start_together(2, WEBMAGIC_THREADS=4, WEBMAGIC_LEASE=3)
        gate.await_visitors(8)
        server.kill()
        gate.open()
        assert not fleet.job.wait(4)
        assert all(worker.running and "Waiting for it" in worker.log for worker in workers)
        server.start()
        assert fleet.job.wait(60)
        finish_all(workers)
    assert fleet.saved() == titles(40)
    assert fleet.events("finish") == [[1, 41, 0]]


def test_a_wipe_is_no_finish_and_only_resident_workers_stay(fleet, redis_server, site):
    site.routes.update({"/held": (gate := Gate(page("held", "/child"))), "/new": page("new")})
    fleet.add("/held?1", "/held?2", "/waiting")
    batch_worker, resident = fleet.start(), fleet.start(WEBMAGIC_RESIDENT=True)
    gate.await_visitors(2)
    redis_server.kill()
    redis_server.start()
    gate.open()
    with pytest.raises(StoreWipedError):
        fleet.job.wait(60)
    batch_worker.finish(1)
    wait_until(lambda: "Its batch is lost" in resident.log)
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["store_wiped"])
    fleet.add("/new")
    assert fleet.job.wait(60)
    assert fleet.events("finish") == [[1, 1, 0]]


def test_a_snapshot_from_before_the_batch_is_no_finish(fleet, redis_server, site):
    site.routes["/"] = gate = Gate()
    with fleet.job.seeding():
        redis_server.client.save()
    fleet.add("/")
    worker = fleet.start()
    gate.await_visitors()
    redis_server.kill()
    redis_server.start()
    gate.open()
    with pytest.raises(StoreWipedError):
        fleet.job.wait(60)
    worker.finish(1)
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["store_wiped"])


def test_a_page_whose_links_a_restart_undid_is_redone(fleet, redis_server, site):
    site.add_pages(5)
    site.routes["/"] = in_turn(gate := Gate(site.routes["/"]), site.routes["/"])
    fleet.change("""
        class Held(Pipeline):
            def process(self, result_items, task):
                await_file("go")

        FleetSpider.pipelines.append(Held)
    """)
    fleet.add("/")
    worker = fleet.start()
    gate.await_visitors()
    redis_server.client.save()
    gate.open()
    wait_until(lambda: fleet.job.status().waiting == 5)
    redis_server.kill()
    redis_server.start()
    (fleet.crawls.folder / "go").touch()
    worker.finish()
    assert set(fleet.saved()) == set(titles(5))
    assert fleet.events("finish") == [[1, 6, 0]]


def test_a_worker_can_be_stopped_during_an_outage(fleet, redis_server):
    worker = fleet.start(WEBMAGIC_RESIDENT=True, WEBMAGIC_STOP_TIMEOUT=0.5, WEBMAGIC_LEASE=1)
    fleet.await_workers(1)
    redis_server.kill()
    wait_until(lambda: "Waiting for it" in worker.log)
    worker.interrupt().finish()
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["shutdown"])
