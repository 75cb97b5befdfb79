"""Java's integers."""

import re
import threading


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
