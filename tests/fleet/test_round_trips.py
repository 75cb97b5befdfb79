import time

from tests.support import wait_until
from tests.support.redis_server import SlowLink
from tests.support.site import page


def calls(server, command):
    return server.client.info("commandstats").get(f"cmdstat_{command}", {"calls": 0})["calls"]


def test_a_slow_redis_is_never_called_from_the_loop_nor_once_a_link(fleet, redis_server, site):
    site.routes["*"] = page("page", *(f"/p/{n}" for n in range(200)))
    fleet.change("""
        import redis, threading

        def watched(connection, *arguments, send=redis.Connection.send_packed_command, **options):
            if threading.current_thread() is threading.main_thread():
                record("blocked")
            return send(connection, *arguments, **options)

        class Together(Pipeline):
            eight = threading.Barrier(8)

            def process(self, result_items, task):
                if result_items.request.depth:
                    self.eight.wait(60)

        redis.Connection.send_packed_command = watched
        FleetSpider.pipelines = [Together]
    """)
    fleet.add("/")
    with SlowLink(redis_server, latency=0.02) as link:
        fleet.run(REDIS_URL=link.url, WEBMAGIC_THREADS=8)
    assert fleet.events("finish") == [[1, 201, 0]]
    assert fleet.events("blocked") == []
    assert calls(redis_server, "evalsha") < 200


def test_an_idle_worker_is_woken_and_does_not_poll(fleet, redis_server, site):
    site.routes["*"] = page("page")
    fleet.start(WEBMAGIC_RESIDENT=True, WEBMAGIC_LEASE=3600)  # So no renewal finds the work.
    wait_until(lambda: redis_server.client.info("clients")["blocked_clients"] == 2)
    redis_server.client.config_resetstat()
    time.sleep(2)
    assert sum(calls(redis_server, name) for name in ("evalsha", "xread", "blmove", "exists")) < 15
    fleet.add("/")
    assert fleet.job.wait(60)
    redis_server.client.lpush("fleet:start_urls", site.url("/pushed"))
    wait_until(lambda: site.paths() == ["/", "/pushed"])


def test_ten_thousand_seeds_keep_a_resident_worker_fed(fleet, redis_server, site):
    site.routes["*"] = page()
    fleet.change("FleetSpider.pipelines = []")
    fleet.start(WEBMAGIC_RESIDENT=True, WEBMAGIC_THREADS=16)
    fleet.await_workers(1)
    fleet.add(*(f"/{n}" for n in range(10_000)))
    assert fleet.job.wait(150)
    assert (fleet.events("finish"), len(site.hits)) == ([[1, 10_000, 0]], 10_000)
    assert calls(redis_server, "evalsha") < 20_000
