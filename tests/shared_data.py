"""Answers recorded from Java WebMagic, kept in a folder beside the checkout."""

import json
from pathlib import Path

import pytest

CONFORMANCE = Path(__file__).resolve().parents[2] / "shared" / "conformance"


def conformance_cases(name):
    """Parameters for the cases in one file that are not Java bugs."""
    path = CONFORMANCE / name
    if not path.exists():
        skip = pytest.mark.skip(reason="../shared/conformance is not beside this checkout")
        return [pytest.param(None, marks=skip)]
    cases = map(json.loads, path.read_text(encoding="utf-8").rstrip("\n").split("\n"))
    return [pytest.param(case, id=case["id"]) for case in cases if "quirk" not in case]
