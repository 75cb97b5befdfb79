"""Finds the regexes that can read a page without its being pretty-printed first.

Pretty-printing runs in Python and costs several times the parse. Yet it moves only whitespace, so
the runs of characters between spaces, angle brackets and entities are the same in turbohtml's own
printing, but for a few known ones. A pattern that stays within such a run, and matches none of
the known ones, finds the same in both.
"""

from functools import lru_cache

import regex

from webmagic_scrapy.selectors.java_regex import compile_java_regex
from webmagic_scrapy.selectors.regex_translator import RegexTranslator
from webmagic_scrapy.selectors.scanner import CACHED_SELECTORS
from webmagic_scrapy.selectors.tags import BOOLEAN_ATTRIBUTES
from webmagic_scrapy.selectors.tree import JAVA_SPACE

_SEPARATORS = JAVA_SPACE + "\xa0<>&;"
# From doctypes, escapes, empty SVG elements, raw text and boolean attributes.
_PRINTED_DIFFERENTLY = " ".join(
    [
        "!DOCTYPE lt gt amp nbsp",
        *(f"#x{code:x}" for code in range(0x20)),
        '/ /path /circle /rect /use /g viewBox="" linearGradient',
        *(f'{name} {name}="" {name}="{name}"' for name in BOOLEAN_ATTRIBUTES),
    ]
)


@lru_cache(maxsize=CACHED_SELECTORS)
def ignores_layout(pattern: str, flags: int) -> bool:
    translator = RegexTranslator(pattern, flags)
    translator.translate()
    # Anchors match somewhere in the separators too, as they should: they depend on the layout.
    if regex.search("|".join(translator.atoms), _SEPARATORS, regex.VERSION1):
        return False
    return not compile_java_regex(pattern, flags).search(_PRINTED_DIFFERENTLY)
