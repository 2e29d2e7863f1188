import re
import subprocess

import pytest
import yaml

from pivot.authoring.init import init
from pivot.authoring.validate import validate
from pivot.config import load_settings
from pivot.inputs.arrangements import load_scenario
from tests.support.cli import pivot
from tests.support.needs import need_program


@pytest.mark.real
@pytest.mark.parametrize("translator", ["argos", "deepl"])
def test_the_workflow_passes_actionlint(tmp_path, translator):
    init(tmp_path, translator=translator)
    workflow = tmp_path / ".github/workflows/pivot.yml"
    done = subprocess.run([need_program("actionlint"), workflow], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    text = workflow.read_text("utf-8")
    assert ("DEEPL_AUTH_KEY" in text, "testbed[argos" in text) == (translator == "deepl", translator == "argos")


def test_every_commented_example_is_valid_once_uncommented(tmp_path):
    init(tmp_path, model="local:a #b", locales=["Thai"])
    (tmp_path / "pipelines/endpoint.yaml.example").rename(tmp_path / "pipelines/endpoint.yaml")
    for name in ("pivot.yaml", "scenario.yaml"):
        text = (tmp_path / name).read_text("utf-8").replace("  limits: []\n", "")
        (tmp_path / name).write_text(re.sub(r"(?m)^( *)# (?=[a-z_]+:( |$)|  - \{)", r"\1", text), "utf-8")
    settings = load_settings(tmp_path / "pivot.yaml")
    assert (settings.model, settings.locales, len(settings.gate.limits)) == ("local:a #b", ("th",), 2)
    assert load_scenario(settings.scenario).terms[0].english == ("gift card",)
    assert not validate([tmp_path / "pipelines"]).errors


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "pivot.yaml").write_text("mine", "utf-8")
    done = pivot("init", tmp_path)
    assert (done.status, (tmp_path / "pivot.yaml").read_text("utf-8")) == (0, "mine")
    assert "Kept" in done.out
    assert (tmp_path / "pipelines/separated.yaml").exists()


def test_the_workflow_asks_again_nightly_and_fills_a_cache_that_pull_requests_can_read(tmp_path):
    init(tmp_path)
    workflow = yaml.safe_load((tmp_path / ".github/workflows/pivot.yml").read_bytes())
    steps = workflow["jobs"]["pivot"]["steps"]
    [nightly], [gate] = (
        [step for step in steps if word in step.get("run", "")] for word in ("pivot drift", "pivot gate")
    )
    [restore], [save] = (
        [step for step in steps if f"cache/{word}" in step.get("uses", "")] for word in ("restore", "save")
    )
    assert ("--ask-again" in nightly["run"], "'schedule'" in nightly["if"]) == (True, True)
    assert ("push" in workflow[True], "'push'" in gate["if"]) == (True, True)  # YAML reads the key `on` as true.
    assert (save["if"], save["with"]["key"]) == ("always()", restore["with"]["key"])
    assert steps.index(restore) < steps.index(gate) < steps.index(save)
