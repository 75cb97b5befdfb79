import os
import shutil
import subprocess
from pathlib import Path

import redis

from tests.support import free_port, missing, wait_until

TOOLS = Path(os.environ.get("WEBMAGIC_TEST_TOOLS", Path.home() / ".cache" / "webmagic-scrapy"))


def find_program(name):
    folders = [os.environ["PATH"], *map(str, TOOLS.glob("*/bin"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or missing(name)


class RedisProcess:
    """A real server on loopback, with its files in ``folder``."""

    def __init__(self, folder, *options, program="redis-server"):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.folder = Path(folder)
        self.command = [find_program(program), "--bind", "127.0.0.1", "--port", str(self.port)]
        self.command += ["--dir", str(folder), "--save", "", *map(str, options)]
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)
        return self

    def kill(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *exception):
        self.kill()

    def _answers(self):
        assert self.process.poll() is None, f"{self.command} ended"
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False
