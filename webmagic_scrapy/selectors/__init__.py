"""WebMagic's selectors: the Xsoup, jsoup CSS, Java regex and JSONPath dialects."""

from webmagic_scrapy.selectors.java_regex import compile_java_regex
from webmagic_scrapy.selectors.selectable import Html, Json, PlainText, Selectable

__all__ = ["Html", "Json", "PlainText", "Selectable", "compile_java_regex"]
