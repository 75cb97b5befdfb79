"""Java's behaviour, for ported code, in the places where plain Python would change the meaning."""

import dataclasses
import json
import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, MutableSet, Sequence
from collections.abc import Iterator as PythonIterator
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, Generic, NoReturn, Self, TextIO, TypeVar
from urllib.parse import quote_plus

from webmagic_scrapy.errors import WebMagicError
from webmagic_scrapy.selectors import Selectable, compile_java_regex, java_regex, json_text

T = TypeVar("T")

_CONTROLS = "".join(map(chr, range(0x21)))
_SPECIFIER = re.compile(r"%(?:(\d+)\$)?([-+0,]*)(\d*)(?:\.(\d+))?(.?)")
_monitors: dict[int, threading.RLock] = {}


class UnportedError(WebMagicError, NotImplementedError):
    """The program reached Java that was not translated."""

    def __init__(self, place: str) -> None:
        super().__init__(f"{place} is not ported; see the TODO(port) comment")
        self.place = place


def unported(place: str) -> NoReturn:
    raise UnportedError(place)


class Lazy:
    """A class attribute that is computed on first use, as Java's static fields are."""

    def __init__(self, compute: Callable[[], object]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> Any:
        with monitor(self):
            if not hasattr(self, "_value"):
                self._value = self._compute()
        return self._value


def unported_field(place: str) -> Lazy:
    """An attribute that raises when it is read, until something is assigned to it."""
    return Lazy(lambda: unported(place))


def run_static_block(owner: type, block: Callable[[], None], *fields: str) -> None:
    """If the block needs handwork, the fields that it fills raise, and the import goes on."""
    try:
        block()
    except UnportedError as error:
        for name in fields:
            setattr(owner, name, unported_field(error.place))


def monitor(holder: object) -> threading.RLock:
    """The lock that ``synchronized`` takes."""
    return _monitors.setdefault(id(holder), threading.RLock())


def assign(holder: object, name: str, value: T) -> T:
    setattr(holder, name, value)
    return value


def divide(dividend: int, divisor: int) -> int:
    """Integer division that rounds towards zero."""
    return (dividend - remainder(dividend, divisor)) // divisor


def remainder(dividend: int, divisor: int) -> int:
    return abs(dividend) % abs(divisor) * (-1 if dividend < 0 else 1)


def int32(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def parse_int(digits: str | None, bits: int = 32) -> int:
    """Unlike ``int``, this refuses spaces, underscores and what does not fit."""
    number = int(digits) if digits and re.fullmatch(r"[-+]?\d+", digits) else None
    if number is None or not -(2 ** (bits - 1)) <= number < 2 ** (bits - 1):
        raise ValueError(f'For input string: "{digits}"')
    return number


def index(position: int) -> int:
    """A negative index is an error, and does not count from the end."""
    if position < 0:
        raise IndexError(f"index {position} is out of bounds")
    return position


def text(value: object) -> str:
    """A value as string concatenation prints it."""
    match value:
        case None | bool():
            return json.dumps(value)
        case Selectable():
            return text(value.get())
        case _ if type(value) is float:
            return json_text.print_value(value)
        case _ if type(value).__str__ is not object.__str__:
            return str(value)
        case Mapping():
            return "{" + ", ".join(f"{text(k)}={text(v)}" for k, v in value.items()) + "}"
        case Collection():
            return f"[{', '.join(map(text, value))}]"
    return str(value)


def concat(*values: object) -> str:
    """Java's ``+`` on strings."""
    return "".join(map(text, values))


def to_string(value: object) -> str | None:
    """``toString()``, which on a selectable is its first result or null."""
    if value is None:
        raise TypeError("toString() was called on null")
    return value.get() if isinstance(value, Selectable) else text(value)


def format(template: str, *arguments: Any) -> str:
    """``String.format``, for the conversions s, d, f, x, b, c and n."""
    in_order = iter(arguments)

    def fill(specifier: re.Match[str]) -> str:
        position, flags, width, precision, kind = specifier.groups()
        if kind in ("%", "n"):
            return kind.replace("n", "\n")
        if not kind or kind not in "sdfxbc":
            raise ValueError(f"{specifier[0]} in {template!r} has no counterpart")
        value = arguments[int(position) - 1] if position else next(in_order)
        if kind in "sbc" or value is None:
            shown = text(value)[: int(precision) if precision else None]
        else:
            if kind == "f":  # Java rounds the decimal digits that it would print, half up.
                unit = Decimal(10) ** -int(precision or 6)
                value = Decimal(str(value)).quantize(unit, ROUND_HALF_UP)
            padding = f"0{width}" if "0" in flags else ""
            shown = f"{value:{'+' * ('+' in flags)}{padding}{',' * (',' in flags)}{kind}}"
        return shown.ljust(int(width or 0)) if "-" in flags else shown.rjust(int(width or 0))

    return _SPECIFIER.sub(fill, template)


def substring(whole: Sequence[T], begin: int, end: int | None = None) -> Any:
    """A slice that fails where it does not fit, as with an ``indexOf`` that found nothing."""
    if not 0 <= begin <= (len(whole) if end is None else end) <= len(whole):
        raise IndexError(f"begin {begin}, end {end}, length {len(whole)}")
    return whole[begin:end]


def trim(string: str) -> str:
    """Unlike ``strip``, this keeps no-break and ideographic spaces."""
    return string.strip(_CONTROLS)


def is_blank(string: str | None) -> bool:
    return not string or (string.isspace() and not re.search("[\x85\xa0\u2007\u202f]", string))


def equals_ignore_case(string: str, other: str | None) -> bool:
    return other is not None and string.lower() == other.lower()


def join(members: Iterable[object] | None, separator: str | None) -> str | None:
    """Apache Commons' ``join``, for which null is an empty string."""
    if members is None:
        return None
    return (separator or "").join("" if member is None else text(member) for member in members)


def split(string: str, pattern: str, limit: int = 0) -> list[str]:
    """Split at a regular expression. Groups add nothing, and empty strings at the end go."""
    pieces: list[str] = []
    start = 0
    for found in java_regex.find_all(compile_java_regex(pattern), string):
        if len(pieces) + 1 == limit:
            break
        if found.end() > 0:
            pieces.append(string[start : found.start()])
            start = found.end()
    pieces.append(string[start:])
    while limit == 0 and string and pieces and not pieces[-1]:
        pieces.pop()
    return pieces


def matches(string: str, pattern: str) -> bool:
    return compile_java_regex(pattern).fullmatch(string) is not None


def replace_all(string: str, pattern: str, replacement: str) -> str:
    return java_regex.replace_all(compile_java_regex(pattern), replacement, string)


def replace_first(string: str, pattern: str, replacement: str) -> str:
    compiled = compile_java_regex(pattern)
    return compiled.sub(java_regex.java_replacement(compiled, replacement), string, count=1)


def url_encode(string: str, charset: str) -> str:
    return quote_plus(string, "*", charset, "replace").replace("~", "%7E")


def parse_date(string: str, pattern: str) -> datetime:
    """Java reads a date from the start of a string and ignores the rest."""
    try:
        return datetime.strptime(string, pattern)
    except ValueError as error:
        _, is_longer, rest = str(error).partition("unconverted data remains: ")
        if not is_longer or rest[0].isdigit():
            raise
        return datetime.strptime(string.removesuffix(rest), pattern)


def read_line(file: TextIO) -> str | None:
    line = file.readline()
    return line.removesuffix("\n") if line else None


class Pattern:
    def __init__(self, pattern: str, flags: int = 0) -> None:
        self._source = pattern
        self.compiled = compile_java_regex(pattern, flags)

    def matcher(self, string: str) -> "Matcher":
        return Matcher(self, string)

    def __str__(self) -> str:
        return self._source


class Matcher:
    """A search that remembers where it is."""

    def __init__(self, pattern: Pattern, string: str) -> None:
        self._compiled, self._string = pattern.compiled, string
        self._matches = iter(java_regex.find_all(self._compiled, string))
        self.found: Any = None

    def find(self) -> bool:
        self.found = next(self._matches, None)
        return self.found is not None

    def matches(self) -> bool:
        self.found = self._compiled.fullmatch(self._string)
        if self.found:
            self._matches = iter(())
        return self.found is not None

    def group(self, group: int | str = 0) -> Any:
        if self.found is None:
            raise RuntimeError("No match found")
        return self.found[group]

    def replace_all(self, replacement: str) -> str:
        return java_regex.replace_all(self._compiled, replacement, self._string)


class StringBuilder:
    """A string that can be changed through every reference to it."""

    def __init__(self, text: str = "") -> None:
        self.text = text

    def append(self, more: str) -> Self:
        self.text += more
        return self

    def delete_char_at(self, position: int) -> Self:
        self.text = substring(self.text, 0, position) + substring(self.text, position + 1)
        return self

    def __str__(self) -> str:
        return self.text


class AtomicInteger:
    def __init__(self, value: int = 0) -> None:
        self.value = value
        self._lock = threading.Lock()

    def add(self, amount: int) -> int:
        with self._lock:
            self.value += amount
            return self.value

    def __str__(self) -> str:
        return str(self.value)


class Iterator(Generic[T]):
    def __init__(self, members: Iterable[T]) -> None:
        self._left = list(members)[::-1]

    def has_next(self) -> bool:
        return bool(self._left)

    def next(self) -> T:
        return self._left.pop()


class OrderedSet(MutableSet[T]):
    """``LinkedHashSet``."""

    def __init__(self, members: Iterable[T] = ()) -> None:
        self._members = dict.fromkeys(members)

    def __contains__(self, member: object) -> bool:
        return member in self._members

    def __iter__(self) -> PythonIterator[T]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def add(self, value: T) -> None:
        self._members[value] = None

    def discard(self, value: T) -> None:
        self._members.pop(value, None)

    def update(self, members: Iterable[T]) -> None:
        self._members.update(dict.fromkeys(members))

    def difference_update(self, members: set[T]) -> None:
        self._members = {kept: None for kept in self._members if kept not in members}


def add(members: MutableSet[T], member: T) -> bool:
    """Add to a set, and tell whether that changed it."""
    with monitor(members):
        is_new = member not in members
        members.add(member)
    return is_new


def remove(members: MutableSet[T] | list[T], member: T) -> bool:
    is_present = member in members
    if is_present:
        members.remove(member)
    return is_present


class _JsonGetters:
    """fastjson's getters, which convert what they find to the type that was asked for."""

    def _member(self, key: Any) -> Any:
        return self.get(key) if isinstance(self, dict) else self[index(key)]  # type: ignore[index]

    def get_string(self, key: str | int) -> str | None:
        return None if (value := self._member(key)) is None else text(value)

    def get_number(self, key: str | int, kind: Callable[[Any], T]) -> T | None:
        value = self._member(key)
        if value in (None, "", "null"):
            return None
        return kind(value if isinstance(value, int) else Decimal(str(value).replace(",", "")))

    def get_boolean(self, key: str | int) -> bool | None:
        spelling = text(self._member(key)).lower()
        return {"true": True, "1": True, "false": False, "0": False, "null": None}[
            spelling or "null"
        ]

    def get_object(self, key: str | int) -> Any:
        return parse_json(self._member(key), dict)

    def get_array(self, key: str | int) -> Any:
        return parse_json(self._member(key), list)

    def __str__(self) -> str:
        return to_json(self)


class JsonObject(_JsonGetters, dict[str, Any]):
    pass


class JsonArray(_JsonGetters, list[Any]):
    pass


class _SpelledNumber(float):
    """A number such as 12.50, which ``getString`` gives back as it was written."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling


def _json_number(spelling: str) -> float:
    if text(float(spelling)) == spelling:
        return float(spelling)
    number = _SpelledNumber(spelling)
    number.spelling = spelling
    return number


def parse_json(source: Any, expected: type = object) -> Any:
    if isinstance(source, str):
        try:
            source = json.loads(source.strip() or "null", parse_float=_json_number, strict=False)
        except json.JSONDecodeError:  # fastjson also takes bare keys and single quotes.
            source = json_text.parse_json(source, exact_decimals=False)
    if not (source is None or isinstance(source, expected)):
        raise ValueError(f"expected a JSON {expected.__name__}, found {type(source).__name__}")
    return _with_getters(source)


def _with_getters(value: object) -> object:
    if type(value) is dict:
        return JsonObject({key: _with_getters(member) for key, member in value.items()})
    return JsonArray(map(_with_getters, value)) if type(value) is list else value


def json_name(attribute: str) -> str:
    """The JSON key of a bean's field, unless the field's metadata gives another."""
    return re.sub(r"_(.?)", lambda found: found[1].upper(), attribute)


def to_json(value: object) -> str:
    """fastjson's output: compact, without null members, and a bean's keys in sorted order."""
    return json.dumps(_plain(value), ensure_ascii=False, separators=(",", ":"))


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        keys = {
            f.name: f.metadata.get("json", json_name(f.name)) for f in dataclasses.fields(value)
        }
        members = {key: getattr(value, name) for name, key in keys.items() if key}
        for name in dir(value):
            if (getter := re.fullmatch("(?:get|is)_(.+)", name)) and name not in keys:
                members[json_name(getter[1])] = getattr(value, name)()
        value = dict(sorted(members.items()))
    if isinstance(value, Mapping):
        return {key: _plain(member) for key, member in value.items() if member is not None}
    if isinstance(value, datetime):
        return round(value.timestamp() * 1000)
    if isinstance(value, Collection) and not isinstance(value, str):
        return [_plain(member) for member in value]
    return value
