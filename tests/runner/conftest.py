import sys

import pytest

from pivot.core import secrets as credentials
from pivot.runner import batches, pacing
from tests.support.running import serving


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(credentials, "_known", [])
    yield
    sys.modules.pop("app", None)


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as provider:
        yield provider


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_BACKOFF", 0.01)
    monkeypatch.setattr(pacing, "_WINDOW", 0.01)
    monkeypatch.setattr(batches, "_LONGEST_POLL", 0.01)
    monkeypatch.setattr(batches, "_FIRST_POLL", 0.01)
