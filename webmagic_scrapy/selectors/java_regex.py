"""Java's regular expressions."""

import re


def compile_java_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags | re.ASCII)
