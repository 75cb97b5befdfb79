import re
from pathlib import Path

from tests.port.porting import run_port

GUIDE = Path(__file__).parents[2] / "docs" / "porting.md"


def test_the_guides_example_is_what_the_porter_writes(tmp_path):
    guide = GUIDE.read_text("utf-8")
    java, python = (
        re.search(f"```{name}\n(.*?)```", guide, re.S)[1] for name in ("java", "python")
    )
    (tmp_path / "NewsProcessor.java").write_text(java, "utf-8")
    assert run_port(tmp_path, "-o", tmp_path).exit_code == 0
    assert (tmp_path / "news_processor.py").read_text("utf-8") == python
