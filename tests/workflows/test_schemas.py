import json

import pytest
import yaml
from jsonschema import Draft202012Validator

from pivot.inputs.arrangements import ATTACKS, PIPELINES
from tests.support.cli import pivot
from tests.support.schemas import SCHEMAS, schema_of, write_schemas


def validator(name):
    return Draft202012Validator(json.loads((SCHEMAS / f"{name}.schema.json").read_bytes()))


def test_the_published_schemas_match_the_models(tmp_path):
    def schemas(folder):
        return {path.name: json.loads(path.read_bytes()) for path in folder.iterdir()}

    write_schemas(tmp_path)
    assert schemas(SCHEMAS) == schemas(tmp_path), "run: python -m tests.support.schemas"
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


@pytest.mark.parametrize(
    ("share", "valid"), [("6/120", True), ("5%", True), (0.05, True), ("6/0", False), ("few", False)]
)
def test_the_schema_and_validate_agree_on_a_share(tmp_path, share, valid):
    settings = {"gate": {"max_rate": share, "limits": [{"max_rate": share}]}}
    (tmp_path / "pivot.yaml").write_text(yaml.safe_dump(settings), "utf-8")
    assert Draft202012Validator(schema_of("settings")).is_valid(settings) is valid
    assert pivot("validate", tmp_path / "pivot.yaml").status == (0 if valid else 2)
