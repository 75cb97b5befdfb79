from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.models.pages import URL, extracted, one_field, page_of
from webmagic_scrapy.models import (
    DateFormatter,
    ExtractBy,
    Formatter,
    ObjectFormatter,
    ObjectFormatters,
    PageMapper,
)
from webmagic_scrapy.models.dates import DatePattern

TEXT = ExtractBy("//p/text()")
CHINA = timezone(timedelta(hours=8))


class Stars(Enum):
    ONE = 1
    TWO = 2


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (" a ", str, " a "),
        ("&nbsp;-12 ", int, -12),
        ("7", int | None, 7),
        ("1.5", float, 1.5),
        (" 19.90 ", Decimal, Decimal("19.90")),
        (" TRUE", bool, True),
        ("false", bool, False),
        (" 2", Stars, Stars.TWO),
        ("2024-3-9 8:05", datetime, datetime(2024, 3, 9, 8, 5)),
        ("2024-03-09T08:05:01Z", datetime, datetime(2024, 3, 9, 8, 5, 1, tzinfo=UTC)),
        ("2024-3-9", date, date(2024, 3, 9)),
        ("1</p><p>2", list[int], [1, 2]),
        ("1</p><p>2", list[int] | None, [1, 2]),
        ("1</p><p>2", list, ["1", "2"]),
    ],
)
def test_the_fields_type_decides(text, kind, expected):
    value = extracted(f"<p>{text}</p>", kind, TEXT)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("yyyyMMdd", "20240309", datetime(2024, 3, 9)),
        ("yyyy年M月d日 HH:mm", "2024年3月9日 18:05", datetime(2024, 3, 9, 18, 5)),
        ("yy/MM/dd", "2024/03/09", datetime(2024, 3, 9)),
        ("yyyy-MM-dd hh:mm", "2024-03-09 15:30", datetime(2024, 3, 9, 15, 30)),
        ("MMM d, yyyy h:mm a", "March 9, 2024 3:30 PM", datetime(2024, 3, 9, 15, 30)),
        ("d.M.yyyy 'at' H 'o''clock'", "9.3.2024 at 5 o'clock", datetime(2024, 3, 9, 5)),
        ("E, d MMM y H:m z", "Sat, 9 Mar 2024 1:02 GMT", datetime(2024, 3, 9, 1, 2, tzinfo=UTC)),
        ("y-M-d z", "2024-3-9 GMT+08:00", datetime(2024, 3, 9, tzinfo=CHINA)),
        ("y-M-d'T'HXXX", "2024-3-9T01+08:00", datetime(2024, 3, 9, 1, tzinfo=CHINA)),
        ("MM-dd HH:mm", "02-29 18:05", datetime(1972, 2, 29, 18, 5)),
        ("%d.%m.%Y", "09.03.2024", datetime(2024, 3, 9)),
    ],
)
def test_date_patterns(pattern, text, expected):
    assert extracted(f"<p> {text} </p>", datetime, TEXT, Formatter("'x'yyyy", pattern)) == expected


@settings(max_examples=60)
@given(
    st.datetimes(min_value=datetime(1000, 1, 1)),
    st.permutations(["yyyy%Y", "MM%m", "dd%d", "HH%H", "mm%M", "ss%S"]),
    st.sampled_from(["", "-", " ", ".", "月", "("]),
)
def test_a_pattern_reads_back_any_moment(moment, parts, separator):
    text = separator.join(moment.strftime(part[-2:]) for part in parts)
    pattern = DatePattern(separator.join(part[:-2] for part in parts))
    assert pattern.parse(text) == moment.replace(microsecond=0)


@settings(max_examples=200)
@given(st.text("yMdHhmsSaEzQ'% -(\\", min_size=1, max_size=10))
def test_any_pattern_compiles_or_is_refused_by_name(pattern):
    try:
        compiled = DatePattern(pattern)
    except ValueError as error:
        complaint = str(error)
    else:
        with pytest.raises(ValueError, match="does not match"):
            compiled.parse("?")
        return
    assert repr(pattern) in complaint


def test_a_failed_conversion_is_counted_and_logged_and_leaves_the_default(caplog):
    @dataclass
    class Post:
        views: Annotated[int, TEXT]
        scores: Annotated[list[int], TEXT]
        likes: Annotated[int, TEXT] = -1
        open: Annotated[bool, TEXT] = True
        absent: Annotated[int, ExtractBy("//b/text()")] = 5

    page = page_of("<p>many</p><p>3</p>")
    assert PageMapper(Post).get(page) == Post(None, [3], -1, True, 5)
    names = ("views", "scores", "likes", "open")
    assert page.counts == {f"conversion_errors/Post.{name}": 1 for name in names}
    assert f"Post.views: cannot convert 'many' on {URL}" in caplog.text


def test_an_impossible_date_is_not_rolled_over():
    assert extracted("<p>2023-02-30</p>", date, TEXT) is None


@pytest.mark.parametrize("kind", [int, list[int]])
def test_not_null_drops_a_model_whose_value_cannot_be_converted(kind):
    mapper = PageMapper(one_field(kind, ExtractBy("//p/text()", not_null=True)))
    assert mapper.get(page_of("<p>many</p>")) is None
    assert mapper.get(page_of("<p>0</p>")) is not None


@dataclass
class Price:
    cents: int


class PriceFormatter(ObjectFormatter[Price]):
    def init_param(self, extra):
        self.symbol = extra[0] if extra else "$"

    def format(self, raw):
        return Price(int(raw.removeprefix(self.symbol).replace(".", "")))

    def clazz(self):
        return Price


def test_custom_formatters():
    euros = Formatter("€", formatter=PriceFormatter)
    assert extracted("<p>€1.50</p>", Price, TEXT, euros) == Price(150)
    assert extracted("<p> a </p>", str, TEXT, Formatter(formatter=str.strip)) == "a"
    days = Formatter("yyyyMMdd", sub_clazz=datetime, formatter=DateFormatter)
    assert extracted("<p>20240309</p>", list, TEXT, days) == [datetime(2024, 3, 9)]
    assert extracted("<p>4</p>", list, TEXT, Formatter(sub_clazz=int)) == [4]


def test_a_registered_formatter_serves_every_field_of_its_type():
    ObjectFormatters.put(PriceFormatter)
    assert extracted("<p>$1.50</p><p>$2.00</p>", list[Price], TEXT) == [Price(150), Price(200)]
