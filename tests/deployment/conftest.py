import re
import subprocess
import sys

import pytest

from tests.deployment.terminal import ROOT


@pytest.fixture(scope="session")
def shop():
    """The home URL of the demo site, served by itself."""
    command = [sys.executable, "-B", "-m", "bookshop.demo_site", "--port", "0"]
    with subprocess.Popen(
        command, cwd=ROOT / "sample_project", stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()
