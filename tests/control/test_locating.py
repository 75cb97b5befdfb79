import subprocess
import sys
from pathlib import Path

import pytest

from tests.control.support import COMMAND, urls
from tests.support.redis_server import RedisProcess


def in_project(settings, *words):
    Path("shop/spiders").mkdir(parents=True, exist_ok=True)
    Path("scrapy.cfg").write_text("[settings]\ndefault = shop.settings\n")
    Path("shop/settings.py").write_text(settings)
    return subprocess.run([*COMMAND, *words], cwd="shop/spiders", capture_output=True, text=True)


@pytest.mark.parametrize("choice", ["WEBMAGIC_SCHEDULER = 'redis'", ""])
def test_a_projects_settings_say_where_the_jobs_are(on_redis, redis_server, choice):
    result = in_project(f"{choice}\nREDIS_URL = {redis_server.url!r}", "add", "news", *urls(2))
    assert result.returncode == 0, result.stderr
    assert on_redis.job().status().waiting == 2


def test_a_project_with_a_memory_queue_needs_a_setting_overridden(in_folder, tmp_path):
    result = in_project("", "jobs")
    assert result.returncode == 2
    assert "WEBMAGIC_SCHEDULER" in result.stderr
    in_project("", "add", "news", *urls(2), "-s", f"JOBDIR={tmp_path / 'jobs'}")
    assert in_folder.job().status().waiting == 2


def test_no_server_is_guessed(webmagic):
    result = webmagic("jobs")
    assert result.exit_code == 2
    assert "--redis or --jobdir" in result.stderr


def test_an_option_outranks_the_environment(webmagic, on_redis, redis_server):
    on_redis.job().add(*urls(1))
    environment = {"WEBMAGIC_REDIS_URL": redis_server.url}
    assert "news" in webmagic("jobs", env=environment).stdout
    assert webmagic("jobs", "--jobdir", "jobs", env=environment).stdout == ""


def test_a_wrong_password_is_a_store_error_that_does_not_show_it(webmagic, tmp_path):
    with RedisProcess(tmp_path / "redis", "--requirepass", "right") as server:
        url = f"redis://:hunter2@127.0.0.1:{server.port}"
        result = webmagic("add", "news", *urls(1), "--redis", url)
    assert result.exit_code == 3
    assert "refused this user or password" in result.stderr
    assert "hunter2" not in result.output


def test_a_command_loads_no_heavy_library_that_it_does_not_use(in_folder):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "add", "news", *urls(1)]
    result = subprocess.run([*command, *in_folder.options], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"scrapy", "twisted", "aiohttp", "rich", "tree_sitter"})
