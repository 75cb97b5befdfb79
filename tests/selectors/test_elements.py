import pytest

from tests.selectors.pages import shop
from webmagic_scrapy import Html


@pytest.fixture
def document():
    return shop().document


def ids(elements):
    return "".join(elements.each_attr("data-id"))


def test_the_parts_of_a_document(document):
    assert document.title() == "Tea shop"
    assert document.head().data() == 'var page = {"id": 7};'
    assert document.body().child(0).id() == "main"
    assert document.body().parent().parent() == document
    assert document.parent() is None


def test_lookups(document):
    assert document.get_element_by_id("main").class_name() == "Wide list"
    assert document.get_element_by_id("MAIN") is None
    assert document.get_elements_by_class("wide list").size() == 1
    assert ids(document.get_elements_by_class("ITEM")) == "12"
    assert ids(document.get_elements_by_tag("LI")) == "123"
    assert ids(document.get_elements_by_attribute("data-id")) == "123"
    assert ids(document.get_elements_by_attribute_value("class", "item")) == "2"
    assert ids(document.get_elements_by_attribute_value_starting("class", "item")) == "12"
    assert ids(document.get_elements_by_attribute_value_ending("class", "new")) == "1"
    assert ids(document.get_elements_by_attribute_value_containing("class", "m n")) == "1"
    assert ids(document.get_elements_by_attribute_value_matching("data-id", "[23]")) == "23"


def test_reading_an_element(document):
    heading, link = document.select("h1, a[title]")
    assert (heading.text(), heading.own_text()) == ("Our best teas", "Our teas")
    assert heading.html() == "Our <em>best</em>&nbsp;teas"
    assert str(heading) == heading.outer_html() == f"<h1>{heading.html()}</h1>"
    assert link.abs_url("href") == link.attr("abs:href") == "https://example.com/shop/2.html"
    assert (link.attr("rel"), link.has_attr("rel"), link.has_attr("TITLE")) == ("", False, True)
    assert link.parent().has_class("Item")
    assert document.select_first("p").whole_text() == "one\ntwo"


def test_moving_about(document):
    advert = document.select_first(".ad")
    assert advert.previous_element_sibling().attr("data-id") == "1"
    assert advert.next_element_sibling().next_element_sibling() is None
    assert advert.element_sibling_index() == 1
    assert ids(advert.sibling_elements()) == ids(advert.parent().children()) == "12"
    assert [parent.tag_name() for parent in advert.parents()] == ["ul", "div", "body", "html"]


def test_select_starts_from_the_element_as_in_jsoup(document):
    item = document.select_first("[data-id=2]")
    assert ids(item.select("li")) == "23"
    assert item.select("> a").text() == "Black"
    assert ids(item.select("li:last-child")) == "23"
    assert not item.select("div a")


def test_elements_are_a_list_that_reads_as_one(document):
    prices = document.select("li").select("b")
    assert [price.text() for price in prices] == prices.each_text() == ["4.50", "6"]
    assert (prices.text(), prices.html()) == ("4.50 6", "4.50\n6")
    assert (prices.first(), prices.last()) == (prices[0], prices.get(1))
    assert prices.prev().attr("title") == " Thé Noir "
    assert (prices.eq(5).first(), prices.eq(5).text(), prices.eq(5).attr("id")) == (None, "", "")


def test_removal_shows_in_later_selectors():
    page = shop()
    assert page.regex(">Advert<")
    page.document.select(".ad, em").remove()
    assert not page.regex(">Advert<")
    assert page.xpath("//li[2]/@data-id").all() == ["2"]
    assert page.xpath("//h1/allText()").get() == "Our teas"


def test_siblings_on_one_side_come_nearest_first():
    markup = '<p data-id="1">a</p> x <p data-id="2"> </p><p data-id="3"><b></b></p>'
    first, second, third = Html(markup, "https://example.com/a").document.select("p")
    assert ids(first.next_element_siblings()) == "23"
    assert ids(third.previous_element_siblings()) == "21"
    assert [each.tag_name() for each in third.all_elements] == ["p", "b"]
    assert (first.has_text(), second.has_text()) == (True, False)
    assert first.base_uri() == "https://example.com/a"
