import os

import pytest

from tests.support.argos_package import argos_environment

_PROVIDER_VARIABLES = (
    "OPENAI_",
    "ANTHROPIC_",
    "DEEPL_",
    "GOOGLE_TRANSLATE_",
    "GOOGLE_API_KEY",
    "LIBRETRANSLATE_",
    "ARGOS_",
)


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's cache, keys or language packages, or can reach the real package index."""
    monkeypatch.setenv("PIVOT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in list(os.environ):
        if name.startswith(_PROVIDER_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in argos_environment(tmp_path_factory.getbasetemp() / "argos").items():
        if name != "XDG_CACHE_HOME":  # Moving it would download every Hugging Face model again.
            monkeypatch.setenv(name, value)
