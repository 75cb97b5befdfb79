import os

import pytest
from click.testing import CliRunner

from tests.control.support import Place, Service
from webmagic_scrapy.control.cli import main
from webmagic_scrapy.schedulers import FileCacheQueueScheduler, RedisScheduler


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path, monkeypatch):
    """No test may find a developer's project, server or token."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    for name in list(os.environ):
        if name.startswith(("SCRAPY_", "WEBMAGIC_REDIS", "WEBMAGIC_TOKEN", "FORCE_COLOR")):
            monkeypatch.delenv(name)


@pytest.fixture
def on_redis(redis_server):
    with Place(RedisScheduler(redis_server.url), "--redis", redis_server.url) as place:
        yield place


@pytest.fixture
def in_folder(tmp_path):
    folder = tmp_path / "jobs"
    with Place(FileCacheQueueScheduler(folder), "--jobdir", str(folder)) as place:
        yield place


@pytest.fixture(params=["on_redis", "in_folder"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def webmagic():
    return lambda *words, **options: CliRunner().invoke(
        main, words, catch_exceptions=False, **options
    )


@pytest.fixture
def serve():
    started = []

    def start(*arguments, **options):
        started.append(Service(*arguments, **options))
        return started[-1]

    yield start
    for service in started:
        service.stop()
