"""Ways to port Java and run the result."""

import os
import subprocess
import sys
import types
from pathlib import Path

from click.testing import CliRunner

from webmagic_scrapy.port import porter
from webmagic_scrapy.port.command import port

JAVA = Path(__file__).parent / "java"
IMPORTS = (
    "import java.util.*; import us.codecraft.webmagic.*;"
    "import us.codecraft.webmagic.processor.*; import us.codecraft.webmagic.pipeline.*;"
)


def run_port(*arguments):
    return CliRunner().invoke(
        port, [str(argument) for argument in arguments], catch_exceptions=False
    )


def run_python(*arguments, cwd):
    environment = {**os.environ, "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done


def load(folder, java, name="Sample"):
    """Port one file, whose first line is the usual imports. Gives its module and the report."""
    path = folder / f"{name}.java"
    path.write_text(IMPORTS + java, "utf-8")
    result = porter.port([path])
    assert not result.failures
    [source] = result.modules.values()
    module = sys.modules["ported_sample"] = types.ModuleType("ported_sample")
    module.source = source
    exec(compile(source, name, "exec"), vars(module))
    return module, result
