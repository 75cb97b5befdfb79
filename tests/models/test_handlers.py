import asyncio
import json
import threading
from concurrent.futures import Future
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.pages import URL, page_of
from webmagic_scrapy import Site
from webmagic_scrapy.errors import ConfigurationError, InvalidRequestError, LimitError
from webmagic_scrapy.handlers import (
    CompositePageProcessor,
    CompositePipeline,
    ConfigurablePageProcessor,
    ExpressionType,
    ExtractRule,
    MatchOther,
    PatternProcessor,
    RequestUtils,
    SimplePageProcessor,
)
from webmagic_scrapy.selectors import LinksSelector


class Member(PatternProcessor):
    """Returns or raises what it was given, and records the thread of each call."""

    def __init__(self, outcome=None, pattern=".*"):
        super().__init__(pattern)
        self.outcome = outcome
        self.calls = []

    def act(self, *arguments):
        self.calls.append(threading.current_thread())
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome

    process_page = process_result = close = login = flush_soon = act


class AsyncMember(Member):
    async def act_later(self, *arguments):
        await asyncio.sleep(0)
        return self.act()

    process_page = process_result = close = login = act_later


def process_page(*members):
    return CompositePageProcessor(Site()).set_sub_page_processors(*members).process(page_of(""))


def process_result(*members):
    return CompositePipeline().set_sub_pipeline(*members).process(page_of("").result_items, None)


@pytest.mark.parametrize("process", [process_page, process_result])
@pytest.mark.parametrize("stop", [MatchOther.NO, None])
def test_members_are_tried_until_a_match_does_not_say_yes(process, stop):
    members = [Member(pattern="post/12"), Member(MatchOther.YES, r".*/\d+"), Member(stop), Member()]
    assert process(*members) is None
    assert [len(member.calls) for member in members] == [0, 1, 1, 0]


@pytest.mark.parametrize("process", [process_page, process_result])
def test_async_members_run_on_the_loop_and_plain_ones_after_them_do_not(process):
    members = [AsyncMember(MatchOther.YES), Member(MatchOther.YES), AsyncMember(), Member()]
    asyncio.run(process(*members))
    loop_thread = threading.current_thread()
    on_loop = [[thread is loop_thread for thread in member.calls] for member in members]
    assert on_loop == [[True], [False], [True], []]


def test_an_async_members_error_reaches_the_caller():
    with pytest.raises(KeyError):
        asyncio.run(process_page(AsyncMember(KeyError()), Member()))


@pytest.mark.parametrize("error", [None, OSError("disk full")])
def test_a_composite_is_done_when_all_its_members_writes_are(error):
    first, second = Future(), Future()
    joint = asyncio.run(process_result(AsyncMember((first, MatchOther.YES)), Member(second)))
    first.set_exception(error) if error else first.set_result(None)
    assert not joint.done()
    second.set_result(None)
    assert joint.exception(timeout=0) is error


def test_every_member_is_closed_once_even_when_one_fails():
    members = [AsyncMember(OSError("disk full")), Member(), AsyncMember()]
    pipeline = CompositePipeline().set_sub_pipeline(*members).add_sub_pipeline(members[1])
    with pytest.raises(OSError, match="disk full"):
        asyncio.run(pipeline.close())
    assert [len(member.calls) for member in members] == [1, 1, 1]


def test_optional_methods_reach_the_members():
    member = Member()
    CompositePipeline().add_sub_pipeline(member).flush_soon()
    processor = CompositePageProcessor().add_sub_page_processor(member)
    processor.login(page_of)
    processor.close()
    assert len(member.calls) == 3


@pytest.mark.parametrize("member", [Member, SimplePageProcessor("*")])
def test_a_wrong_member_is_refused(member):
    with pytest.raises(ConfigurationError, match="process_page"):
        CompositePageProcessor().add_sub_page_processor(member)


ARTICLE = """<title>Tea</title><nav><a href="/post/13#top">next</a><a href="/about">us</a></nav>
<article><p>Green tea is steamed, rolled and dried, and then it is sold by weight.</p></article>"""


def test_the_simple_processor_follows_its_pattern_and_keeps_the_page():
    page = page_of(ARTICLE)
    SimplePageProcessor("https://EXAMPLE.com/post/*").process(page)
    assert page.targets == ["https://example.com/post/13"]
    assert page.result_items["title"] == "<title>Tea</title>"
    assert "<nav>" in page.result_items["html"]
    assert page.result_items["content"].strip().startswith("Green tea is steamed")


def by_rules(text, *rules):
    page = page_of(text)
    ConfigurablePageProcessor(Site(), rules).process(page)
    assert page.targets == []
    return page.result_items


def test_rules_as_objects_or_as_stored_data():
    stored = """{"fieldName": "next", "expressionType": "Regex", "expressionParams": ["2"],
        "expressionValue": "(post)/([0-9]+)", "notNull": true}"""
    results = by_rules(
        ARTICLE,
        ExtractRule().set_field_name("title").set_expression_value("//title/text()"),
        ExtractRule("labels", "a", ExpressionType.Css, ["text"], multi=True),
        ExtractRule("link", selector=LinksSelector()),
        ExtractRule("absent", "//h2"),
        json.loads(stored),
    )
    assert not results.skip
    assert results == {
        "title": "Tea",
        "labels": ["next", "us"],
        "link": "https://example.com/post/13#top",
        "absent": None,
        "next": "13",
    }
    assert by_rules('{"a": "<b>&"}', ExtractRule("a", "$.a", "json_path")) == {"a": "<b>&"}


@pytest.mark.parametrize("multi", [False, True])
def test_a_not_null_rule_that_finds_nothing_skips_the_page(multi):
    assert by_rules(ARTICLE, ExtractRule("a", "//h2", multi=multi, not_null=True)).skip


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        (ExtractRule("b", "//p["), "rule 'b': .*//p"),
        (ExtractRule("b", "a", "css", "href"), "rule 'b': expression_params is a list"),
        (ExtractRule("b", "(a)", "regex", [2]), "rule 'b': .*no group 2"),
        (ExtractRule("a", "//p"), "rule 2: .*field_name of its own"),
        ({"field": "b"}, "rule 2: unknown key 'field'"),
        ({"field_name": "b", "multi": "false"}, "rule 2: multi is true or false"),
    ],
)
def test_a_wrong_rule_is_named_before_the_crawl(rule, complaint):
    with pytest.raises(ConfigurationError, match=complaint):
        ConfigurablePageProcessor(Site(), [ExtractRule("a", "//p"), rule])


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("/p/[9-11]", ["/p/9", "/p/10", "/p/11"]),
        ("/p/[09-10]", ["/p/09", "/p/10"]),
        ("/[1-2]?again=[1-2]", ["/1?again=1", "/2?again=2"]),
        ("/p/[2-1]", []),
        ("http://[::1]/?a[]=1", ["http://[::1]/?a[]=1"]),
    ],
)
def test_url_ranges(url, expected):
    assert [request.url for request in RequestUtils.from_(url)] == expected


@settings(max_examples=50)
@given(st.integers(0, 120), st.integers(0, 120), st.text("a/[]\\-"), st.text("a/[]\\-"))
def test_a_range_gives_each_number_once_in_order(first, last, before, after):
    urls = [request.url for request in RequestUtils.from_(f"{before}[{first}-{last}]{after}")]
    assert urls == [f"{before}{number}{after}" for number in range(first, last + 1)]


def test_a_huge_range_is_only_given_lazily():
    url = f"{URL}/[1-{10**30}]"
    assert [r.url for r in islice(RequestUtils.iter_from(url), 2)] == [f"{URL}/1", f"{URL}/2"]
    with pytest.raises(LimitError, match="iter_from"):
        RequestUtils.from_(url)
    with pytest.raises(InvalidRequestError, match="different ranges"):
        RequestUtils.iter_from("/[1-2]/[1-3]")
