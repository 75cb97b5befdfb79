import re

import pytest

from tests.selectors.pages import shop
from webmagic_scrapy.errors import SelectorError
from webmagic_scrapy.selectors import PlainText, compile_java_regex, java_replacement


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"a.b", "A\nB", ["A\nB"]),
        (r"(\d)(\d)", "12 34", ["1", "3"]),
        (r"(a)|b", "ab", ["a", None]),
        (r"\w+", "naïve 中文", ["na", "ve"]),
        (r"(?U)\w+", "naïve", ["naïve"]),
        (r"\s", "\xa0\u3000", []),
        (r"é", "éÉ", ["é"]),
        (r"(?u)é", "éÉ", ["é", "É"]),
        (r"a(?-i)b|c", "Ab AB C c", ["Ab", "c"]),
        (r"[a-z&&[^aeiou]]+", "Street", ["Str", "t"]),
        (r"[^a]", "aAb", ["b"]),
        (r"[]|~-]+", "a]|~-", ["]|~-"]),
        (r"\Q1+1\E+", "1+11", ["1+11"]),
        (r"(?<x>\w)\k<x>", "abB", ["b"]),
        (r"\x{1F600}|\uD83D\uDE01|\0101", "😀😁A", ["😀", "😁", "A"]),
        (r"\p{IsHan}+|\p{Punct}", "中文。$", ["中文", "$"]),
        (r"(?-i)\p{javaLowerCase}", "aÉé", ["a", "é"]),
        (r"(?<=a|bc)\d", "a1 bc2 c3", ["1", "2"]),
        (r"\d++1", "111", []),
        (r"\w$", "a\r\nb\r\n", ["b"]),
        (r"(?m)^\w$", "a\r\nb\rc", ["a", "b", "c"]),
        (r"(?x) a \d # comment", "a1", ["a1"]),
        (r".*?", "ab", ["", "", ""]),
    ],
)
def test_regex_has_javas_meaning(pattern, text, expected):
    assert PlainText(text).regex(pattern).all() == expected


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [
        (r"(\d+)-(\d+)", "$2/$1", "A 2/1"),
        (r"(?<n>\d)", "<${n}>", "A <1>-<2>"),
        (r"(\d)", "$10", "A 10-20"),
        (r"-", r"\$\n\\", "A 1$n\\2"),
        (r"(x)?-", "[$1]", "A 1[]2"),
        (r"a", "$9", "A 1-2"),
    ],
)
def test_replace_has_javas_meaning(pattern, replacement, expected):
    assert PlainText("A 1-2").replace(pattern, replacement).get() == expected


def test_an_unused_group_cannot_be_selected_from():
    with pytest.raises(SelectorError, match="took no part"):
        PlainText("b").regex("(a)|b").regex("x")


def test_compiled_patterns_have_only_the_flags_given():
    assert not compile_java_regex("a.").search("A\n")
    assert compile_java_regex("a.", re.IGNORECASE | re.DOTALL).search("A\n")


def test_a_replacement_can_be_given_to_sub():
    pattern = compile_java_regex(r"(\d)")
    assert pattern.sub(java_replacement(pattern, "<$1>"), "1 2", count=1) == "<1> 2"


def test_elements_are_read_as_jsoup_prints_them():
    page = shop()
    assert page.regex(r"<tbody>\n +<tr>\n +<th>(\w+)").all() == ["Size"]
    assert page.regex(r"a=1&amp;b=(\d)").all() == ["2"]
    assert page.regex(r"checked\S*").all() == ["checked>"]
    assert page.regex("checked").all() == ["checked"]
