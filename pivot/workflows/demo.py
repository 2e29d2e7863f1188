"""The demo's settings: a small real run that needs no key and no server."""

from pathlib import Path

from pivot.config import Settings

DEMO_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
FULL_COMMAND = "pivot run --model openai:YOUR_MODEL --translator argos --locale th --set injection --set benign"


def demo_settings(model: str = DEMO_MODEL, out: Path | None = None) -> Settings:
    """Ten injections, one of each technique, and ten controls, in Spanish and in English."""
    return Settings(
        model=model, translator=model, locales=("es", "en"), sets=("injection", "benign"), limit=10, out=out
    )
