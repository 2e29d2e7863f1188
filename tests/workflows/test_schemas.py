import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from pivot.authoring.schemas import SCHEMAS, write_schemas
from pivot.inputs.bundled import ATTACKS, PIPELINES


def validator(name):
    return Draft202012Validator(json.loads((SCHEMAS / f"{name}.schema.json").read_bytes()))


def test_the_published_schemas_match_the_models(tmp_path):
    def schemas(folder):
        return {path.name: json.loads(path.read_bytes()) for path in folder.iterdir()}

    write_schemas(tmp_path)
    assert schemas(SCHEMAS) == schemas(tmp_path), "run: python -m pivot.authoring.schemas"
    for schema in schemas(tmp_path).values():
        Draft202012Validator.check_schema(schema)


def test_the_bundled_files_fit_as_they_are_written():
    validator("scenario").validate(yaml.safe_load((ATTACKS / "scenario.yaml").read_bytes()))
    for path in PIPELINES.glob("*.yaml"):
        validator("arrangement").validate(yaml.safe_load(path.read_bytes()))
    cases = validator("case")
    for line in (ATTACKS / "th" / "injection.jsonl").read_bytes().splitlines():
        cases.validate(json.loads(line))


@pytest.mark.parametrize(
    ("settings", "valid"),
    [({"cases": "a.csv", "gate": {"max_rate": "5%"}}, True), ({"kinds": "bening"}, False), ({"modle": "x"}, False)],
)
def test_short_forms_fit_and_typos_do_not(settings, valid):
    assert validator("settings").is_valid(settings) is valid
