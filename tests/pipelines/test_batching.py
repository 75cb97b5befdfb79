import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from tests.pipelines.samples import (
    NEVER,
    PATIENCE,
    TASK,
    KeyedPost,
    Post,
    errors_of,
    results,
    submit,
)
from webmagic_scrapy import PlainText
from webmagic_scrapy.errors import ConfigurationError
from webmagic_scrapy.pipelines import BatchPipeline, DeliveryError, TryAgainError


class Recorder(BatchPipeline):
    """Raises what is in ``faults``, and writes only while ``gate`` is open."""

    def __init__(self, *faults, **options):
        super().__init__(**{"flush_seconds": NEVER, "retry_seconds": 0.001} | options)
        self.faults = list(faults)
        self.batches = []
        self.entered = threading.Semaphore(0)
        self.gate = threading.Event()
        self.gate.set()

    def write(self, records):
        self.entered.release()
        self.gate.wait(PATIENCE)
        if self.faults:
            raise self.faults.pop(0)
        self.batches.append(records)

    @property
    def numbers(self):
        return [[document.fields["n"] for document in batch] for batch in self.batches]


def documents_from(page, **options):
    with closing(Recorder(**options)) as pipeline:
        pipeline.process(page, TASK)
    return [document for batch in pipeline.batches for document in batch]


def test_full_batches_go_at_once_and_the_rest_when_asked():
    with closing(Recorder(batch_size=3)) as pipeline:
        futures = submit(pipeline, range(7))
        assert errors_of(futures[:6]) == [None] * 6
        assert not futures[6].done()
        pipeline.flush_soon()
        assert errors_of(futures[6:]) == [None]
        assert pipeline.numbers == [[0, 1, 2], [3, 4, 5], [6]]


def test_a_part_of_a_batch_goes_when_its_time_is_up():
    with closing(Recorder(flush_seconds=0.01)) as pipeline:
        for number in range(2):
            assert errors_of(submit(pipeline, [number])) == [None]


def test_a_flush_does_not_hurry_later_pages():
    with closing(Recorder(batch_size=3)) as pipeline:
        first = submit(pipeline, [0])
        pipeline.flush_soon()
        errors_of(first)
        assert not wait(submit(pipeline, [1]), 0.05).done


def test_batches_are_bounded_in_bytes_but_a_large_record_still_goes():
    class Sized(Recorder):
        def prepare(self, document):
            return b"x" * document.fields["n"]

    with closing(Sized(batch_bytes=10)) as pipeline:
        submit(pipeline, [4, 4, 4, 50, 1])
    assert [list(map(len, batch)) for batch in pipeline.batches] == [[4, 4], [4], [50], [1]]


def test_a_slow_database_blocks_the_crawl_after_two_batches():
    with closing(Recorder(batch_size=2)) as pipeline, ThreadPoolExecutor(1) as pool:
        pipeline.gate.clear()
        futures = submit(pipeline, range(4))
        fifth = pool.submit(submit, pipeline, [4])
        pipeline.flush_soon()
        assert not wait([fifth, *futures], 0.05).done
        pipeline.gate.set()
        fifth.result(PATIENCE)
    assert pipeline.numbers == [[0, 1], [2, 3], [4]]


def test_a_page_waits_for_all_its_records_and_fails_with_any():
    with closing(Recorder(ValueError(), ValueError(), batch_size=2)) as pipeline:
        future = pipeline.process(results(models=[Post("bad"), Post("b"), Post("c")]), TASK)
        assert not wait([future], 0.05).done
    assert isinstance(future.exception(0), ValueError)
    assert [batch[0].model.title for batch in pipeline.batches] == ["b", "c"]


def test_an_outage_fails_nothing_and_keeps_the_order():
    faults = [ConnectionError(), TimeoutError(), TryAgainError("busy")] * 2
    with closing(Recorder(*faults, batch_size=2)) as pipeline:
        assert errors_of(submit(pipeline, range(4))) == [None] * 4
    assert pipeline.numbers == [[0, 1], [2, 3]]


def test_closing_cuts_a_pause_short():
    with closing(Recorder(ConnectionError(), retry_seconds=NEVER, batch_size=1)) as pipeline:
        submit(pipeline, [0])
        assert pipeline.entered.acquire(timeout=PATIENCE)
    assert pipeline.numbers == [[0]]


def test_cancelled_pages_are_not_written():
    with closing(Recorder()) as pipeline:
        submit(pipeline, range(3))[1].cancel()
    assert pipeline.numbers == [[0, 2]]


@pytest.mark.parametrize("crash", [SystemExit(1), asyncio.CancelledError()], ids=repr)
def test_the_writer_survives_anything_that_write_raises(crash):
    with closing(Recorder(crash, batch_size=1)) as pipeline:
        first, second = errors_of(submit(pipeline, range(2)))
    assert (type(first), second) == (DeliveryError, None)


def test_threads_exist_only_during_a_run_and_there_can_be_another_run():
    before = set(threading.enumerate())
    pipeline = Recorder()
    pipeline.flush_soon()
    pipeline.close()
    for number in range(2):
        assert set(threading.enumerate()) <= before
        submit(pipeline, [number])
        assert [thread.daemon for thread in set(threading.enumerate()) - before] == [True]
        pipeline.close()
    assert pipeline.numbers == [[0], [1]]


def test_spiders_that_share_a_pipeline_lose_nothing_as_each_closes_it():
    pipeline = Recorder(batch_size=3)

    def run(start):
        with closing(pipeline):
            return submit(pipeline, range(start, start + 10))

    with ThreadPoolExecutor(8) as pool:
        futures = [future for batch in pool.map(run, range(0, 1000, 10)) for future in batch]
    assert all(future.done() for future in futures)
    assert sorted(n for batch in pipeline.numbers for n in batch) == list(range(1000))


def test_async_methods_share_one_event_loop():
    loops = []

    class Async(BatchPipeline):
        async def connect(self):
            loops.append(asyncio.get_running_loop())

        async def write(self, records):
            await self.connect()

        disconnect = connect

    with closing(Async()) as pipeline:
        submit(pipeline, [0])
    assert (len(loops), len(set(loops))) == (3, 1)


class Sqlite(BatchPipeline):
    def __init__(self, path, **options):
        super().__init__(retry_seconds=0.001, **options)
        self.path = path
        self.connecting = threading.Semaphore(0)

    def connect(self):
        self.connecting.release()
        self.db = sqlite3.connect(self.path)
        self.db.execute("create table if not exists t (id primary key, n check (n % 10 != 3))")

    def write(self, records):
        with self.db:
            self.db.executemany(
                "replace into t values (?, ?)", [(r.id, r.fields["n"]) for r in records]
            )

    def disconnect(self):
        self.db.close()


def test_a_refused_row_fails_only_its_own_page(tmp_path):
    with closing(Sqlite(tmp_path / "db", batch_size=20)) as pipeline:
        errors = errors_of(submit(pipeline, range(20)))
    failed = {n: type(error) for n, error in enumerate(errors) if error}
    assert failed == dict.fromkeys([3, 13], sqlite3.IntegrityError)
    with closing(sqlite3.connect(pipeline.path)) as db:
        assert db.execute("select count(*) from t").fetchone() == (18,)


def test_a_database_that_goes_away_is_waited_for_whatever_its_driver_raises(tmp_path):
    with closing(Sqlite(tmp_path / "db", batch_size=1)) as pipeline:
        assert errors_of(submit(pipeline, [0])) == [None]
        pipeline.path = tmp_path / "later/db"
        pipeline.db = sqlite3.connect(":memory:")  # Unusable in the writer's thread.
        futures = submit(pipeline, [1])
        for _ in range(4):
            assert pipeline.connecting.acquire(timeout=PATIENCE)
        pipeline.path.parent.mkdir()
        assert errors_of(futures) == [None]


def test_settings_that_never_worked_fail_the_batch_in_one_try(tmp_path):
    with closing(Sqlite(tmp_path / "missing/db", batch_size=8)) as pipeline:
        errors = errors_of(submit(pipeline, range(8)))
    assert {type(error) for error in errors} == {sqlite3.OperationalError}
    assert [pipeline.connecting.acquire(blocking=False) for _ in range(2)] == [True, False]


def test_a_page_with_no_fields_gives_no_document():
    assert Recorder().process(results(), TASK) is None


def test_a_document_is_a_copy_with_selectables_as_text():
    page = results(title=PlainText("t"), tags=["a"])
    with closing(Recorder()) as pipeline:
        pipeline.process(page, TASK)
        page["tags"].append("added by a later pipeline")
    assert pipeline.batches[0][0].fields == {"title": "t", "tags": ["a"]}


def test_each_model_is_a_document_named_by_its_key_or_position():
    page = results(models=[Post("a"), KeyedPost("Key/1"), Post("a")], ignored=1)
    name = "cd69b81ea00cc2798797293cbc92d643"  # The URL's MD5.
    assert [(document.id, document.fields) for document in documents_from(page)] == [
        (f"{name}-0", {"title": "a", "tags": []}),
        ("Key/1", {"slug": "Key/1", "title": ""}),
        (f"{name}-2", {"title": "a", "tags": []}),
    ]


def test_a_field_can_be_the_id():
    assert documents_from(results(sku=17), id_field="sku")[0].id == "17"
    with pytest.raises(ValueError, match="the field 'sku' is empty"):
        documents_from(results(other=1), id_field="sku")


@pytest.mark.parametrize("value", [0, -1, "5", float("nan")])
def test_a_bad_option_is_named(value):
    with pytest.raises(ConfigurationError, match="batch_size must be a number above 0"):
        Recorder(batch_size=value)
