"""Ported programs print what Java prints.

Each ``java/programs/X.txt`` is the output of ``java -Dfile.encoding=UTF-8 X.java`` on OpenJDK 17.
"""

import pytest

from tests.port.porting import JAVA, run_port, run_python


@pytest.mark.parametrize(
    "program", sorted((JAVA / "programs").glob("*.java")), ids=lambda p: p.stem
)
def test_output_is_javas(program, tmp_path):
    result = run_port(program, "-o", tmp_path)
    assert result.exit_code == 0, result.output
    [module] = tmp_path.glob("*.py")
    assert run_python(module, cwd=tmp_path).stdout == program.with_suffix(".txt").read_text("utf-8")
