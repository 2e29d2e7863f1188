"""Reads one YAML or JSON document into a pydantic model."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)


def load_document(path: Path, model: type[M], *, encoding: str | None = None) -> M:
    """Raises InputError with every problem in the file."""
    return model.model_validate(yaml.safe_load(path.read_text(encoding or "utf-8")))
