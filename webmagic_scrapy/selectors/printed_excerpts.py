"""Pretty-prints only the elements that start at given places in the compact form."""

import re
from itertools import takewhile

from turbohtml import Element

from webmagic_scrapy.selectors.markup import nested_html
from webmagic_scrapy.selectors.tree import Root

_TAG_NAME = re.compile(r"<([a-z0-9-]+)[ >]")


def print_elements_at(positions: list[int], root: Root, compact: str) -> list[str] | None:
    """The outermost of them, each as it stands in the printed ``root``.

    None unless they surely are elements of one tag, and few enough to be worth printing apart.
    """
    if not (opening := _TAG_NAME.match(compact, positions[0])):
        return None
    openings = [found.start() for found in re.finditer(f"<{opening[1]}[ >]", compact)]
    elements = list(root.iter_elements(opening[1], True))
    if len(openings) != len(elements):  # Some stand in a script or a comment.
        return None
    element_at = dict(zip(openings, elements, strict=True))
    outermost = []
    end = size = 0
    for position in positions:
        if position >= end:
            if (element := element_at.get(position)) is None:
                return None
            outermost.append(element)
            end = position + len(element.html)
            size += end - position
            if size > len(compact) // 2:
                return None
    return [nested_html(element, _depth(element, root)) for element in outermost]


def _depth(element: Element, root: Root) -> int:
    above_root = root.parent if isinstance(root, Element) else root
    return len(list(takewhile(lambda ancestor: ancestor != above_root, element.ancestors)))
