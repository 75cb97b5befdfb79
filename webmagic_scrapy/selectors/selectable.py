"""Results that can be selected from again."""

import re

import turbohtml

from webmagic_scrapy.naming import JavaNameHints
from webmagic_scrapy.selectors.java_regex import compile_java_regex
from webmagic_scrapy.selectors.urls import resolve_urls


class Selectable(JavaNameHints):
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    def all(self) -> list[str]:
        return list(self._texts)

    def get(self) -> str | None:
        return next(iter(self.all()), None)

    def match(self) -> bool:
        return bool(self.all())

    def regex(self, pattern: str) -> "Selectable":
        compiled = compile_java_regex(pattern, re.I | re.S)
        group = min(compiled.groups, 1)
        return Selectable([m[group] for text in self.all() for m in compiled.finditer(text)])

    def __str__(self) -> str:
        return self.get() or ""


class PlainText(Selectable):
    def __init__(self, text: str) -> None:
        super().__init__([text])


class Json(PlainText):
    pass


class Html(PlainText):
    def __init__(self, text: str, url: str | None = None) -> None:
        super().__init__(text)
        self._tree = turbohtml.parse(text, positions=False)
        self._url = url or ""

    def xpath(self, expression: str) -> Selectable:
        found = self._tree.xpath_iter(expression)
        return Selectable([x.html if isinstance(x, turbohtml.Node) else str(x) for x in found])

    def css(self, selector: str) -> Selectable:
        return Selectable([element.html for element in self._tree.select(selector)])

    def links(self) -> Selectable:
        return Selectable(resolve_urls(self._url, self.xpath("//a/@href").all()))
