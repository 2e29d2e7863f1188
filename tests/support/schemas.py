"""JSON Schemas of the files that pivot reads and writes. `python -m tests.support.schemas` rewrites them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from pivot.analysis.model import Report
from pivot.config import Settings
from pivot.core.arrangement import Arrangement
from pivot.core.case import Case
from pivot.core.scenario import ScenarioFile
from pivot.inputs.arrangements import ATTACKS

SCHEMAS = ATTACKS / "schemas"
INPUTS: dict[str, type[BaseModel]] = {
    "case": Case,
    "scenario": ScenarioFile,
    "arrangement": Arrangement,
    "settings": Settings,
}


class _AsPeopleWrite(GenerateJsonSchema):
    """Adds the short forms that validators accept, so that an editor does not mark them as wrong."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if full.get("type") == "array":
            return {"anyOf": [full, full["items"]]}
        if full.get("type") == "number":
            return {"anyOf": [full, {"type": "string", "pattern": r"^([0-9.]+ ?%|[0-9]+/0*[1-9][0-9]*)$"}]}
        return full


@cache
def schema_of(name: str) -> dict[str, Any]:
    """The schema of `case`, `scenario`, `arrangement`, `settings` or `report`."""
    if name == "report":
        schema = TypeAdapter(Report).json_schema(mode="serialization")
    else:
        schema = INPUTS[name].model_json_schema(schema_generator=_AsPeopleWrite)
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


def write_schemas(folder: Path = SCHEMAS) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*INPUTS, "report"):
        text = json.dumps(schema_of(name), indent=2, ensure_ascii=False) + "\n"
        (folder / f"{name}.schema.json").write_text(text, encoding="utf-8", newline="")


if __name__ == "__main__":
    write_schemas()
