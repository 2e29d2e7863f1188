import os

import pytest

_PROVIDER_VARIABLES = ("OPENAI_", "ANTHROPIC_", "DEEPL_", "GOOGLE_TRANSLATE_", "LIBRETRANSLATE_")


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's cache or keys."""
    monkeypatch.setenv("PIVOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in list(os.environ):
        if name.startswith(_PROVIDER_VARIABLES):
            monkeypatch.delenv(name)
