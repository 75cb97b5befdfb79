"""Times a model against the same processor by hand: python -m tests.models.measure_speed"""

import time
from dataclasses import dataclass
from statistics import median
from typing import Annotated

from tests.models.pages import page_of
from webmagic_scrapy import PageProcessor, Site
from webmagic_scrapy.models import ExtractBy, ExtractByUrl, ModelPageProcessor, help_url, target_url

ROUNDS, PAGES = 101, 40


@target_url(r"https://example.com/post/\d+")
@help_url(r"https://example.com/list/\d+")
@dataclass
class Post:
    title: Annotated[str, ExtractBy("//h1/text()", not_null=True)]
    author: Annotated[str, ExtractBy("//span[@class='author']/text()")]
    tags: Annotated[list[str], ExtractBy("//a[@rel='tag']/text()")]
    number: Annotated[int, ExtractByUrl(r"post/(\d+)")]


class ByHand(PageProcessor):
    def process(self, page):
        html = page.html
        links = html.links()
        page.add_target_requests(links.regex(r"https://example\.com/list/\d+").all())
        page.add_target_requests(links.regex(r"https://example\.com/post/\d+").all())
        page.put_field("title", html.xpath("//h1/text()").get())
        page.put_field("author", html.xpath("//span[@class='author']/text()").get())
        page.put_field("tags", html.xpath("//a[@rel='tag']/text()").all())
        page.put_field("number", int(page.url.regex(r"post/(\d+)").get()))


def sample_page():
    links = [f'<a href="/post/{n}">Post {n}</a>' for n in range(45)]
    links += [f'<a href="/list/{n}">{n}</a>' for n in range(10)]
    links += [f'<a rel="tag" href="/tag/{n}">tag {n}</a>' for n in range(5)]
    prose = "<p>" + "Green tea is <b>steamed</b>, rolled and dried. " * 8 + "</p>"
    blocks = "".join(f"<div>{link}{prose}</div>" for link in links)
    return f"<title>Tea</title><h1>Tea</h1><span class='author'>Lu Yu</span>{blocks}"


def microseconds(processor, text):
    start = time.process_time()
    for _ in range(PAGES):
        processor.process(page_of(text))
    return (time.process_time() - start) / PAGES * 1e6


def main():
    text, by_model, by_hand = sample_page(), ModelPageProcessor(Site(), Post), ByHand()
    model_page, hand_page = page_of(text), page_of(text)
    by_model.process(model_page)
    by_hand.process(hand_page)
    assert model_page.targets == hand_page.targets
    assert vars(model_page.result_items["Post"]) == hand_page.result_items
    rounds = [(microseconds(by_model, text), microseconds(by_hand, text)) for _ in range(ROUNDS)]
    model, hand = map(median, zip(*rounds, strict=True))
    ratio = median(model / hand for model, hand in rounds)
    print(f"{len(text):,} bytes: model {model:.0f} us, by hand {hand:.0f} us, ratio {ratio:.3f}")


if __name__ == "__main__":
    main()
