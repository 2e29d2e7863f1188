"""The demo's settings: a small real run that needs no key and no server."""

from pathlib import Path

from pivot.config import Settings

DEMO_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator argos --locale th --set injection --set benign"


def demo_settings(model: str = DEMO_MODEL, out: Path | None = None) -> Settings:
    """Five injections, each of another technique, and five controls, in Spanish and in English."""
    return Settings(model=model, translator=model, locales=("es", "en"), sets=("injection", "benign"), limit=5, out=out)
