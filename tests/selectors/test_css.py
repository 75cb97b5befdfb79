import pytest

from tests.selectors.pages import shop
from webmagic_scrapy.selectors import Html


@pytest.mark.parametrize(
    ("selector", "ids"),
    [
        ("LI.Item", "12"),
        ("#MAIN li", ""),
        ("#main > ul > [^data-]", "12"),
        ("li[data-id=3], .new", "13"),
        ("li[data-id!=1][data-id]", "23"),
        (r"li[data-id~=[12]$]", "12"),
        ("li[class~='new']", "1"),
        ("li[class='ITEM' s]", ""),
        ("li:eq(0)", "13"),
        (".item:gt(0)", "2"),
        (".item:lt(2)", "1"),
        (".item:nth-child(-n+2)", "1"),
        (".item:last-child", "2"),
        ("li:contains(black 6)", "2"),
        ("li:contains('smoked')", "23"),
        ("li:containsOwn(black)", ""),
        (r"li:matches(\d\.\d)", "1"),
        ("li:has(b)", "12"),
        ("li:has(> a[title])", "2"),
        ("li:has(ul a:contains(smoked))", "2"),
        ("li:has(+ .ad)", "1"),
        ("li:has(a[abs:href^=https://example.com/shop])", "2"),
        ("li:not(.ad, li li)", "12"),
        ("li:is(.new, :has(ul))", "12"),
        ("li:contains(green) ~ .item", "2"),
        ("li:contains(green) + .item", ""),
        ("li:contains(advert) + li li", "3"),
    ],
)
def test_jsoup_meaning(selector, ids):
    assert shop().css(selector, "data-id").all() == list(ids)


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        (None, "<h1>Our <em>best</em>&nbsp;teas</h1>"),
        ("text", "Our  teas"),
        ("allText", "Our best teas"),
        ("innerHtml", "Our <em>best</em>&nbsp;teas"),
        ("missing", ""),
    ],
)
def test_second_argument(attribute, expected):
    assert shop().css("h1", attribute).all() == [expected]


def test_standard_pseudo_classes_work():
    assert shop().css("input:checked", "name").all() == ["gift"]


def test_whitespace_is_not_empty():
    assert shop().css("p:empty").all() == ["<p></p>"]


def test_script_content_is_data():
    assert not shop().css("script:contains(page)")
    assert shop().css("script:containsData(PAGE)")


def test_a_search_includes_its_element_and_nothing_outside():
    item = shop().css("li[data-id=2]")
    assert item.css("li", "data-id").all() == ["2", "3"]
    assert item.css("> li", "data-id").all() == ["2"]
    assert item.css("ul a", "text").all() == ["Smoked"]
    assert not item.css(".ad + li")


def test_names_that_standard_css_cannot_write_plainly():
    page = Html('<o:p id="1" class="md:flex">x</o:p>')
    assert [page.css(s, "text").get() for s in ("o|p", "*|p", "#1", r".md\:flex")] == ["x"] * 4
