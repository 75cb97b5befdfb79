import io
import subprocess
import sys

from tests.pipelines.samples import TASK, Post, results
from webmagic_scrapy import PlainText
from webmagic_scrapy.pipelines import (
    CollectorPageModelPipeline,
    ConsolePageModelPipeline,
    ConsolePipeline,
    ResultItemsCollectorPipeline,
)


def test_fields_print_as_in_webmagic(capsys):
    page = results(title=PlainText("标题"), tags=["a", "b"], none=None, ok=True, map={"k": []})
    ConsolePipeline().process(page, TASK)
    assert capsys.readouterr().out.splitlines() == [
        "get page: https://example.com/a",
        "title:\t标题",
        "tags:\t[a, b]",
        "none:\tnull",
        "ok:\ttrue",
        "map:\t{k=[]}",
    ]


def test_a_model_prints_with_its_fields(capsys):
    ConsolePageModelPipeline().process(Post(None, ["a"]), TASK)
    assert capsys.readouterr().out == "Post[title=null,tags=[a]]\n"


def test_crawled_text_cannot_drive_the_terminal(capsys):
    ConsolePipeline().process(results("https://u:secret@example.com/", t="\x1b[2J\x9b\rx"), TASK)
    assert (
        capsys.readouterr().out == "get page: https://u:***@example.com/\nt:\t\\x1b[2J\\x9b\\x0dx\n"
    )


def test_text_that_the_terminal_cannot_encode_does_not_fail_the_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    ConsolePipeline().process(results(t="中"), TASK)
    assert rb"\u4e2d" in sys.stdout.buffer.getvalue()


def test_printing_leaves_an_iterator_for_later_pipelines():
    page = results(numbers=iter([1, 2]))
    ConsolePipeline().process(page, TASK)
    assert list(page["numbers"]) == [1, 2]


def test_collectors_keep_what_they_are_given():
    pages, models = ResultItemsCollectorPipeline(), CollectorPageModelPipeline()
    pages.process(results(n=1), TASK)
    models.process(Post("a"), TASK)
    assert (pages.collected, models.collected) == ([{"n": 1}], [Post("a")])


def test_importing_pipelines_and_listeners_does_not_import_scrapy():
    code = "import sys, webmagic_scrapy.listeners; print({'scrapy', 'redis'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
