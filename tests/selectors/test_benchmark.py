import pytest

from benchmarks.selector_speed import JOBS


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_the_benchmark_gives_both_sides_the_same_job(job):
    text = job.document(2_000)
    assert job.ours(text) == job.parsel(text) != []
