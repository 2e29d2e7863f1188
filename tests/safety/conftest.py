import sys

import pytest

from tests.support.running import serving


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in ("app", "theirs"):
        sys.modules.pop(name, None)


@pytest.fixture
def server(monkeypatch):
    """The provider's own service, as far as pivot can tell: its address is in the SDK's variable."""
    with serving(monkeypatch) as provider:
        yield provider
