"""Fields and models as text for people, spelled as WebMagic spells them."""

from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass

from webmagic_scrapy.selectors import Selectable


def display(value: object) -> str:
    if isinstance(value, Selectable):
        value = value.get()
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}={display(member)}" for key, member in value.items()) + "}"
    if (members := members_of(value)) is not None:
        return "[" + ", ".join(map(display, members)) + "]"
    if is_dataclass(value) and not isinstance(value, type):
        pairs = (f"{field.name}={display(getattr(value, field.name))}" for field in fields(value))
        return f"{type(value).__name__}[{','.join(pairs)}]"
    return str(value)


def members_of(value: object) -> Collection[object] | None:
    """The value if it is a list, set or the like. Iterators are not: reading would use them up."""
    if isinstance(value, Collection) and not isinstance(value, (str, bytes, bytearray, Mapping)):
        return value
    return None
