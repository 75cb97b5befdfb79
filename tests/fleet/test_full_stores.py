import pytest

from tests.fleet.fleet import Gate
from tests.support import wait_until
from tests.support.site import page
from webmagic_scrapy import Request
from webmagic_scrapy.errors import StoreFullError, StoreWipedError

LINKS = 500

# Each link carries 4 KB, so that a page's links take 2 MB.
HEAVY_LINKS = f"""
class Heavy(Follow):
    def process(self, page):
        page.put_field("title", url := page.request.url)
        if "/list" in url:
            page.add_target_requests(
                Request(f"{{BASE}}/p?{{url[-1]}}-{{n}}").put_extra("row", "x" * 4096)
                for n in range({LINKS})
            )

FleetSpider.processor = Heavy
"""


def assert_halted_without_loss(fleet, worker, make_room):
    assert "Traceback" not in worker.log
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["store_full"])
    assert not fleet.job.wait(0)
    make_room()
    fleet.run(WEBMAGIC_THREADS=16)
    assert len(fleet.saved()) == 2 + 2 * LINKS
    assert fleet.events("finish") == [[1, 2 + 2 * LINKS, 0]]


def limit_memory(server, room):
    server.client.config_set("maxmemory", server.client.info("memory")["used_memory"] + room)


def test_a_full_redis_halts_the_worker_and_leaves_no_url_seen_but_not_queued(
    fleet, redis_server, site
):
    site.routes["*"] = page()
    fleet.change(HEAVY_LINKS)
    fleet.add("/list1", "/list2")
    limit_memory(redis_server, 3_000_000)
    worker = fleet.run(code=1)
    assert "out of memory" in worker.log
    redis_server.client.config_set("maxmemory", 1)
    with pytest.raises(StoreFullError):
        fleet.add("/more")
    assert_halted_without_loss(fleet, worker, lambda: limit_memory(redis_server, 10**9))


def test_a_full_redis_can_be_drained_and_flushed(fleet, redis_server, site):
    site.routes["*"] = page("page")
    fleet.add("/a", "/b")
    redis_server.client.config_set("maxmemory", 1)
    fleet.run()
    assert fleet.events("finish") == [[1, 2, 0]]
    fleet.job.flush()
    assert fleet.job.status().total == 0


def test_start_urls_wait_in_their_key_while_redis_is_full(fleet, redis_server, site):
    site.routes["/"] = page()
    redis_server.client.rpush("fleet:start_urls", site.url())
    redis_server.client.config_set("maxmemory", 1)
    worker = fleet.start()
    wait_until(lambda: "out of memory" in worker.log)
    redis_server.client.config_set("maxmemory", 0)
    worker.finish()
    assert fleet.events("finish") == [[1, 1, 0]]


def test_an_evicting_redis_is_warned_of_and_a_batch_that_it_ate_never_finishes(
    fleet, redis_server, site
):
    site.routes["*"] = gate = Gate()
    fleet.job.add(*(Request(site.url(f"/{n}")).put_extra("row", "x" * 4096) for n in range(LINKS)))
    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    limit_memory(redis_server, 10**9)
    worker = fleet.start()
    gate.await_visitors()
    limit_memory(redis_server, -1_000_000)  # Only the waiting requests are as big as that.
    wait_until(lambda: not redis_server.client.exists(fleet.job.store.key("ready::064:0")))
    gate.open()
    assert "eviction policy allkeys-lru" in worker.finish(1).log
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["store_wiped"])
    with pytest.raises(StoreWipedError):
        fleet.job.wait(0)


def test_a_full_disk_halts_the_worker_and_loses_nothing(fleet_on, site):
    fleet = fleet_on()
    site.routes["*"] = page()
    fleet.change(f"""{HEAVY_LINKS}
if first_time("limit"):
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))
""")
    fleet.add("/list1", "/list2")
    worker = fleet.run(code=1)
    assert "is its disk full?" in worker.log
    assert_halted_without_loss(fleet, worker, lambda: None)
