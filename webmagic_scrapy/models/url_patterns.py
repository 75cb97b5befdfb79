"""WebMagic's URL patterns: regexes in which ``.`` is a dot and ``*`` is a wildcard."""

import re

from webmagic_scrapy.selectors import compile_java_regex

_TOKEN = re.compile(r"\\Q.*?(?:\\E|\Z)|\\.|[.*]", re.DOTALL)
_MEANING = {".": r"\.", "*": "[^\"'#]*"}


class UrlPattern:
    def __init__(self, pattern: str) -> None:
        # Escapes are tokens of their own, so that "\." and "\*" stay what they are.
        self._regex = compile_java_regex(_TOKEN.sub(lambda m: _MEANING.get(m[0], m[0]), pattern))

    def matches(self, url: str) -> bool:
        return self._regex.fullmatch(url, concurrent=False) is not None

    def find_in(self, links: list[str]) -> list[str]:
        """The matching part of each link, which is how a pattern sheds fragments and queries."""
        search = self._regex.search
        # The last argument is concurrent=False, which costs more than the search as a keyword.
        return [match[0] for link in links if (match := search(link, None, None, False))]
