"""The real Ollama server that `.ci/ollama start` runs."""

import os

from tests.support import needs

MODEL = "smollm2-135m"
SHORT_MODEL = "smollm2-135m-short"
"""The same weights with a context of 1,024 tokens."""


def ollama_url(api):
    """The base URL for the `openai` SDK, or for the `anthropic` SDK and Ollama's `own` API."""
    url = os.environ.get("PIVOT_TEST_OLLAMA_URL")
    if not url:
        needs.missing("no Ollama server; set PIVOT_TEST_OLLAMA_URL to what `.ci/ollama start FOLDER` prints")
    return f"{url}/v1" if api == "openai" else url
