import subprocess
import sys
from dataclasses import dataclass, make_dataclass
from datetime import date, datetime
from typing import Annotated

import pytest

from tests.models.pages import one_field, page_of
from webmagic_scrapy import Site
from webmagic_scrapy.errors import ConfigurationError
from webmagic_scrapy.models import (
    ComboExtract,
    ExtractBy,
    ExtractByUrl,
    Formatter,
    ModelPageProcessor,
    PageMapper,
    extract_by,
    help_url,
    target_url,
)

TEXT = ExtractBy("//p/text()")
anywhere = target_url("*")


@pytest.mark.parametrize(
    ("kind", "marks", "cause"),
    [
        (str, [ExtractBy("//p[")], r"//p\["),
        (str, [ExtractBy("p:nope", "css")], "nope"),
        (str, [ExtractBy("$.a[", "json_path")], "JSONPath"),
        (str, [ExtractByUrl("(a")], r"\(a"),
        (str, [ExtractBy("")], "some text"),
        (str, [ExtractBy("p", "sql")], "'sql' is not one of XPath, Regex, Css, JsonPath"),
        (str, [ExtractBy("p", source="body")], "'body' is not one of"),
        (str, [TEXT, ExtractByUrl()], "exactly one"),
        (str, [Formatter()], "exactly one"),
        (str, [ExtractByUrl], "with brackets"),
        (str, [ComboExtract()], "write ComboExtract"),
        (str, [ComboExtract(TEXT, op="xor")], "'xor'"),
        (str, ["//p/text()"], "needs a default"),
        (complex, [TEXT], "no formatter makes a complex"),
        (int | str, [TEXT], "no formatter"),
        (int, [TEXT, Formatter("yyyy")], "only to dates"),
        (int, [TEXT, Formatter(int)], "formatter="),
        (datetime, [TEXT, Formatter("yyyy-MM-ddTHH")], "'T' is not supported"),
        (datetime, [TEXT, Formatter("yyyy-mm-dd HH:mm")], "repeated"),
        (datetime, [TEXT, Formatter("y"), Formatter("M")], "one Formatter"),
    ],
)
def test_a_wrong_field_fails_at_definition_by_name(kind, marks, cause):
    with pytest.raises(ConfigurationError, match=rf"^Probe\.value: .*{cause}"):
        anywhere(one_field(kind, *marks))


def test_a_mark_given_as_the_default_is_refused():
    with pytest.raises(ConfigurationError, match=r"Post\.title: a mark goes in the type"):
        anywhere(make_dataclass("Post", [("title", str, TEXT)]))


def test_a_missing_dataclass_decorator_is_named():
    class Plain:
        title: Annotated[str, TEXT]

    class Child(one_field(str, TEXT)):
        title: Annotated[str, TEXT]

    with pytest.raises(ConfigurationError, match="Plain is not a dataclass"):
        anywhere(Plain)
    with pytest.raises(ConfigurationError, match=r"Child\.title: .*@dataclass missing"):
        ModelPageProcessor(Site(), Child)


@pytest.mark.parametrize(
    ("decorator", "place"),
    [
        (target_url("(a"), "@target_url of Probe"),
        (help_url("a", source_region="//p["), "@help_url of Probe"),
        (extract_by("//p["), "@extract_by of Probe"),
    ],
)
def test_a_wrong_decorator_is_named(decorator, place):
    with pytest.raises(ConfigurationError, match=place):
        decorator(one_field(str, TEXT))


def test_wrong_arguments_are_explained():
    with pytest.raises(ConfigurationError, match="one or more patterns"):
        target_url(one_field(str, TEXT))
    with pytest.raises(ConfigurationError, match="first argument is a Site"):
        ModelPageProcessor(one_field(str, TEXT))
    with pytest.raises(ConfigurationError, match="two models are named Probe"):
        ModelPageProcessor(Site(), one_field(str, TEXT), one_field(int, TEXT))


def test_an_async_hook_is_refused_rather_than_never_run():
    @dataclass
    class Post:
        async def after_process(self, page): ...

    with pytest.raises(ConfigurationError, match="after_process must be a plain def"):
        anywhere(Post)


def test_postponed_annotations_are_evaluated_only_where_they_matter():
    @dataclass
    class Post:
        date: "Annotated[date, ExtractBy('//p/text()')] | None" = None
        author: "DefinedLater | None" = None  # noqa: F821

    @dataclass
    class Broken:
        price: "Annotated[DefinedLater, TEXT]" = None  # noqa: F821

    assert PageMapper(Post).get(page_of("<p>2024-03-09")) == Post(date(2024, 3, 9))
    with pytest.raises(ConfigurationError, match=r"Broken\.price: .*DefinedLater"):
        anywhere(Broken)


def test_models_and_handlers_load_without_scrapy():
    code = "import sys, webmagic_scrapy.handlers; print('scrapy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
