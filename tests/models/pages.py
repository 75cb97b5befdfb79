from dataclasses import make_dataclass
from typing import Annotated

from webmagic_scrapy import Page, Request
from webmagic_scrapy.models import PageMapper

URL = "https://example.com/post/12"


def page_of(text, url=URL):
    return Page(Request(url)).set_raw_text(text)


def one_field(kind, *marks):
    """A model named Probe whose only field is named value."""
    return make_dataclass("Probe", [("value", Annotated[(kind, *marks)])])


def extracted(text, kind, *marks):
    return PageMapper(one_field(kind, *marks)).get(page_of(text)).value
