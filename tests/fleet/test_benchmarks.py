from benchmarks import full_size, redis_costs


def test_the_full_size_run_in_small():
    found = full_size.measure(full_size.Plan(pages=8000, threads=4, lease=2, outage=1))
    assert found.misses() == []
    assert all(served < found.pages for served, _ in found.faults)
    assert found.refused > found.pages / 100


def test_a_url_takes_few_bytes_while_it_waits_and_fewer_once_finished():
    ours = redis_costs.our_bytes(100_000)
    assert ours.waiting <= 200 < redis_costs.their_waiting_bytes(2000)
    assert ours.finished < redis_costs.their_finished_bytes(100_000) / 4
