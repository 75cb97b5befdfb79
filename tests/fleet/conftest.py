from contextlib import ExitStack, closing

import pytest

from tests.fleet.fleet import Fleet


@pytest.fixture
def fleet_on(crawls, site):
    """Makes a fleet on the given Redis URL, or on SQLite."""
    with ExitStack() as stack:
        yield lambda *place: stack.enter_context(closing(Fleet(crawls, site, *place)))


@pytest.fixture
def fleet(redis_server, fleet_on):
    return fleet_on(redis_server.url)


@pytest.fixture(params=["redis", "sqlite"])
def any_fleet(request, fleet_on):
    return request.getfixturevalue("fleet") if request.param == "redis" else fleet_on()
