import pytest

from webmagic_scrapy.errors import LimitError, SelectorError
from webmagic_scrapy.selectors import (
    CssSelector,
    Html,
    Json,
    JsonPathSelector,
    PlainText,
    RegexSelector,
    SelectorSyntaxError,
    XpathSelector,
)

DEEP = 100_000


@pytest.mark.parametrize(
    ("kind", "selector", "position"),
    [
        (XpathSelector, "", 0),
        (XpathSelector, "//a[@id='x'", 11),
        (XpathSelector, "//a[@id='x]", 8),
        (XpathSelector, "//a[nope(.)]", 4),
        (XpathSelector, "//a[@id~='x{']", 11),
        (XpathSelector, "//a/regex('x', 1)", 15),
        (XpathSelector, "//a[last()]/allText(1)", 20),
        (CssSelector, "div >", 5),
        (CssSelector, "a[href", 6),
        (CssSelector, "li:first", 2),
        (CssSelector, "a::text", 1),
        (CssSelector, "a:eq(x)", 5),
        (CssSelector, "a:matches(*)", 10),
        (RegexSelector, "a(b", 3),
        (RegexSelector, "a{,2}", 1),
        (RegexSelector, "[z-a]", 1),
        (RegexSelector, r"a\p{Nope}", 3),
        (RegexSelector, "(?P<n>a)", 2),
        (JsonPathSelector, "$.a.", 4),
        (JsonPathSelector, "$.a[", 4),
        (JsonPathSelector, "$.a.nope()", 4),
        (JsonPathSelector, "$[?(@.a = 1)]", 8),
    ],
)
def test_a_bad_selector_names_itself_and_the_position(kind, selector, position):
    with pytest.raises(SelectorSyntaxError) as raised:
        kind(selector)
    assert f"`{selector}` at position {position}:" in str(raised.value)
    assert raised.value.position == position


def test_a_group_must_exist():
    with pytest.raises(SelectorError, match="no group 2"):
        RegexSelector("(a)", 2)
    with pytest.raises(SelectorError, match="no group 2"):
        PlainText("a").replace("(a)", "$2")


@pytest.mark.parametrize(
    ("kind", "opening"),
    [
        (XpathSelector, "("),
        (XpathSelector, "//a[("),
        (XpathSelector, "//a"),
        (CssSelector, ":not("),
        (CssSelector, "a "),
        (RegexSelector, "("),
        (RegexSelector, "["),
        (JsonPathSelector, "[?(@"),
    ],
)
def test_an_absurd_selector_is_refused_briefly(kind, opening):
    with pytest.raises(LimitError) as raised:
        kind(opening * DEEP)
    assert len(str(raised.value)) < 500


def test_a_regex_that_would_fill_the_memory_is_refused():
    with pytest.raises(LimitError, match="repeats"):
        RegexSelector("((a{1000}){1000}){1000}")


@pytest.mark.parametrize("tags", ["<div>", "<b>", "<table><tr><td>", "<svg>"])
def test_absurdly_deep_html_is_refused(tags):
    with pytest.raises(LimitError, match="nested too deeply"):
        Html(tags * DEEP)


@pytest.mark.parametrize("start", ["", "<div>" * 100 + "<noscript>"])
def test_html_with_thousands_of_unclosed_tags_loses_nothing(start):
    page = Html(start + "<div>x" * 3000)
    assert len(page.xpath("//div/text()").regex("x").all()) == 3000
    assert page.xpath("allText()").get().count("x") == 3000
    assert page.xpath("tidyText()").get().count("x") == 3000
    assert page.get().count("x") == 3000
    assert not page.css("div:has(div:has(div:has(a)))")


@pytest.mark.parametrize(
    "text",
    ["[" * DEEP + "]" * DEEP, '{"a":' * DEEP + "1" + "}" * DEEP, "{a:" * DEEP],
    ids=["arrays", "objects", "loose"],
)
def test_absurdly_deep_json_is_refused(text):
    with pytest.raises(LimitError, match="nested too deeply"):
        Json(text).json_path("$..a")


def test_deep_json_is_read():
    text = '{"a":' * 300 + "1" + "}" * 300
    assert Json(text).json_path("$").get() == text


def test_a_page_of_a_hundred_thousand_links():
    page = Html("<li><a href=x></a>" * DEEP, "http://h/")
    assert page.links().all() == ["http://h/x"] * DEEP
    assert len(page.css("li[a!=b] ~ li:has(+ li)").nodes()) == DEEP - 2
