"""What a test needs from outside. A missing program skips on a user's machine and fails in CI."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}", pytrace=False)
    pytest.skip(reason)


def need_program(name):
    return shutil.which(name) or missing(f"{name} is not on PATH")


def need_module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name} is not installed")


def shared_data(name):
    """A public data set that is not part of the project. It is never required, not even in CI."""
    path = Path(os.environ.get("PIVOT_TEST_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is absent; set PIVOT_TEST_DATA to its folder")
    return path
