from signal import SIGKILL

from tests.fleet.fleet import SHORT_LEASE, Gate, in_turn, titles
from tests.support.site import page


def test_a_survivor_redoes_exactly_what_was_in_flight(any_fleet, site):
    fleet, gate = any_fleet, Gate()
    site.add_pages(100)
    site.routes.update({f"/p/{n}": in_turn(gate, page(n)) for n in range(8)})
    fleet.add("/")
    victim = fleet.start(WEBMAGIC_THREADS=8, WEBMAGIC_LEASE=3)
    gate.await_visitors(8)
    survivor = fleet.start(WEBMAGIC_THREADS=8)
    fleet.await_workers(2)
    victim.kill()
    survivor.finish()
    assert fleet.saved() == titles(100)
    assert {path for path, times in fleet.fetched().items() if times > 1} == set(gate.visitors)
    assert fleet.events("finish") == [[1, 101, 0]]


def test_a_page_killed_at_each_stage_is_redone_and_its_children_are_not_doubled(any_fleet, site):
    fleet = any_fleet
    site.routes.update({"/": page("index", "/child"), "/child": page("get"), "/form": page("post")})
    fleet.change("""
        def die_once(stage):
            if first_time(stage):
                time.sleep(0.2)  # Whatever the worker has to say about the page gets out.
                die()

        class Stages(Follow):
            def process(self, page):
                super().process(page)
                if page.request.depth == 0:
                    page.add_target_request(Request(BASE + "/form").set_method("POST"))
                die_once("processor")

        class Dying(Pipeline, SpiderListener):
            def process(self, result_items, task):
                die_once("pipeline")

            def on_success(self, request):
                die_once("listener")

        FleetSpider.processor = Stages
        FleetSpider.pipelines.insert(0, Dying)
        FleetSpider.listeners.append(Dying)
    """)
    fleet.add("/")
    for _ in range(3):
        fleet.run(code=-SIGKILL, WEBMAGIC_LEASE=SHORT_LEASE)
        assert fleet.events("finish") == []
        fleet.await_workers(0)  # Its lease has run out, so the next worker starts on that page.
    fleet.run()
    assert fleet.fetched() == {"/": 4, "/child": 1, "/form": 1}
    assert set(fleet.saved()) == {"index", "get", "post"}
    assert fleet.events("finish") == [[1, 3, 0]]


def test_jobdir_resumes_after_a_kill_without_waiting_for_the_lease(fleet_on, site):
    fleet, gate = fleet_on(), Gate()
    site.add_pages(100)
    site.routes["/p/50"] = in_turn(gate, page(50))
    arguments = ("-a", f"start_urls={site.url()}")
    victim = fleet.start(*arguments, WEBMAGIC_LEASE=3600)
    gate.await_visitors()
    victim.kill()
    fleet.run(*arguments)
    assert fleet.saved() == titles(100)
    assert fleet.fetched().total() == 102


def test_a_page_that_kills_workers_fails_after_five_and_its_neighbours_do_not(fleet, site):
    site.routes["*"] = lambda hit: page(hit.path[1:])
    fleet.change("""
        class Poisoned(Follow):
            def process(self, page):
                if page.request.url.endswith("poison"):
                    die()
                time.sleep(0.5)
                super().process(page)

        FleetSpider.processor = Poisoned
    """)
    fleet.add("/before", "/poison", "/after")
    for _ in range(5):
        fleet.run(code=-SIGKILL, WEBMAGIC_THREADS=3, WEBMAGIC_LEASE=0.3)
    fleet.run(WEBMAGIC_THREADS=3)
    assert fleet.fetched()["/poison"] == 5
    assert set(fleet.saved()) == {"before", "after"}
    assert [(f.url, f.cause) for f in fleet.job.failures()] == [
        (site.url("/poison"), "WorkerKillerError")
    ]
    assert fleet.events("finish") == [[1, 2, 1]]


def test_a_stopped_worker_hands_back_a_hung_download_and_finishes_no_batch(fleet, site):
    site.routes["/"] = gate = Gate()
    fleet.add("/")
    worker = fleet.start(WEBMAGIC_RESIDENT=True, WEBMAGIC_STOP_TIMEOUT=0.5)
    gate.await_visitors()
    worker.interrupt().finish()
    status = fleet.job.status()
    assert (status.state, status.waiting, status.in_progress, status.failed) == ("pending", 1, 0, 0)
    assert (fleet.events("finish"), fleet.events("complete")) == ([], ["shutdown"])
