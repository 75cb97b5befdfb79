import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.selectors.pages import SHOP, shop
from webmagic_scrapy.errors import SelectorError
from webmagic_scrapy.selectors import (
    Html,
    JsonPathSelector,
    PlainText,
    ReplaceSelector,
    Selector,
    Selectors,
)


def test_no_result():
    nothing = shop().xpath("//h6").xpath("//a/text()").regex("x")
    assert (nothing.get(), nothing.all(), nothing.nodes(), str(nothing)) == (None, [], [], "")
    assert not nothing.match()
    assert not nothing


def test_str_is_the_first_result():
    assert str(shop().xpath("//b/text()")) == "4.50"


def test_changing_the_list_of_results_changes_nothing_else():
    prices = shop().xpath("//b/text()")
    prices.all().clear()
    assert prices.all() == ["4.50", "6"]


def test_text_cannot_be_searched_as_elements_or_json():
    with pytest.raises(SelectorError, match=r"Html\(result.get\(\)\)"):
        shop().xpath("//h6/text()").css("a")
    with pytest.raises(SelectorError, match=r"Json\(result.get\(\)\)"):
        shop().json_path("$.a")


def test_java_names_get_a_hint():
    with pytest.raises(AttributeError, match="smart_content"):
        shop().smartContent()


def test_smart_content_leaves_out_the_menu():
    story = "The ferry sailed again on Saturday, carrying a brass band across the sound. " * 4
    page = Html(f"<nav><a href=/>Home</a></nav><div><p>{story}</p><p>{story}</p></div>")
    assert page.smart_content().get().split() == story.split() * 2


def test_and_pipes_results():
    script_id = Selectors.and_(
        Selectors.xpath("//script/html()"), Selectors.regex(r"\{.*}"), JsonPathSelector("$.id")
    )
    assert script_id.select(SHOP) == shop().select_document(script_id) == "7"
    assert script_id.select_list(SHOP) == ["7"]
    assert script_id.select("<p>") is None


def test_or_takes_the_first_result_or_all():
    either = Selectors.or_(
        Selectors.css("h6"), Selectors.css("em", "text"), Selectors.regex("4.50")
    )
    assert either.select(SHOP) == "best"
    assert shop().select_document_for_list(either) == ["best", "4.50"]


def test_a_lone_row_given_as_text_keeps_its_cells():
    assert Selectors.xpath("//td/text()").select("<tr><td>1</td></tr>") == "1"


def test_an_element_selector_gives_elements():
    assert shop().select(Selectors.css("li.new")).links().get() == "https://example.com/tea/1"


def test_own_selectors_plug_in():
    class Words(Selector):
        def select_list(self, text):
            return text.split()

    texts = PlainText(["a b", "", "c"])
    assert texts.select(Words()).all() == ["a", "c"]
    assert texts.select_list(Words()).select(ReplaceSelector("b", "x")).all() == ["a", "x", "c"]


def test_results_can_be_pickled():
    assert pickle.loads(pickle.dumps(shop().css("b"))).css("b", "text").all() == ["4.50", "6"]


def test_threads_share_a_page_and_its_selectors():
    page = shop()

    def read(number):
        item = page.css(f"li[data-id={number % 3 + 1}]:has(a)")
        return item.xpath("//li[not(@x)]/@data-id").regex(r"\d").get()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, range(600))) == ["1", "2", "3"] * 200
