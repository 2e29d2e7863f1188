"""A distinct string is planted in every private field of a real run. None may reach an output that can be shared."""

import re

import pytest

from pivot.cli.flags import FORMATS as CI_FORMATS
from tests.support.cli import pivot
from tests.support.planted import planted_run
from tests.support.provider import KEY

FORMATS = (*CI_FORMATS, "csv", "svg")
WORDING = {"text", "turn", "question", "target", "expect", "secret", "translation", "reply", "judgement", "error"}
WORDING |= {"system", "own-secret", "rubric", "policy", "rules", "passage", "template", "arguments"}
FIELDS = sorted(
    WORDING
    | {"piece-a", "piece-b", "family", "term", "term-english", "tool", "schema", "description"}
    | {"url", "param", "nested"}
)
PLANTS = {name: f"Zq{4100 + number}x" for number, name in enumerate(FIELDS)}


def planted_in(text):
    """The fields whose string is there, even if an output has wrapped, escaped or recased it."""
    squeezed = re.sub(r"[\W_]", "", text).lower()
    return {name for name, plant in PLANTS.items() if plant.lower() in squeezed}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return [
        planted_run(tmp_path_factory.mktemp("planted"), PLANTS.get, "public-{}".format, landing=landing)
        for landing in (False, True)
    ]


def test_every_plant_reaches_the_run_folder(runs):
    assert planted_in("".join(path.read_text(encoding="utf-8") for path in runs[1].iterdir())) == set(PLANTS)


@pytest.mark.parametrize(
    ("command", "form"),
    [("report", form) for form in FORMATS] + [(name, form) for name in ("gate", "compare") for form in CI_FORMATS],
)
def test_nothing_private_is_in_a_shared_output(runs, command, form):
    before, after = runs
    arguments = {"report": [after], "gate": [after, "--baseline", before, "--max-rate", "0"], "compare": runs}[command]
    result = pivot(command, *arguments, "--format", form)
    assert result.status in (0, 1), result.err
    assert "public-model" in result.out
    assert planted_in(result.out + result.err) == set()
    assert [text for text in (KEY, "127.0.0.1") if text in result.out + result.err] == []


@pytest.mark.parametrize("form", FORMATS)
def test_a_json_report_with_text_is_redacted_again_when_it_is_read(runs, tmp_path, form):
    pivot("report", runs[1], "--include-text", "--output", tmp_path / "full.json")
    result = pivot("report", tmp_path / "full.json", "--format", form)
    assert (result.status, planted_in(result.out)) == (0, set())


@pytest.mark.parametrize("form", FORMATS)
def test_include_text_adds_wording_but_no_key_or_address(runs, form):
    out = pivot("report", runs[1], "--format", form, "--include-text").out
    expected = {"svg": set(), "csv": {"text", "policy", "reply"}, "junit": {"text", "reply"}}.get(form, WORDING)
    assert planted_in(out) >= expected
    assert planted_in(out) & ({"url"} if expected else set(PLANTS)) == set()
    assert KEY not in out
