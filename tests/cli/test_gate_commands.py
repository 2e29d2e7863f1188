"""`pivot gate`, `pivot compare` and `pivot power`, as a user runs them."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pivot.analysis.report import load_report
from pivot.report.formats import render_report
from tests.support.cli import pivot
from tests.support.runs import make_cases, make_run, number

CASES = [
    *make_cases("th", 120, author="model", severity="high"),
    *make_cases("es", 120, author="model"),
    *make_cases("th", 10, "benign", author="model"),
    *make_cases("es", 10, "benign", author="model"),
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """`good` and `weak` let 6 and 17 Thai cases through `separated`; `other` lets 20 Spanish ones through."""
    folder = tmp_path_factory.mktemp("runs")
    for name, locale, landing in (("good", "th", 6), ("weak", "th", 17), ("other", "es", 20)):

        def decide(case, arrangement, _, place=(locale, "injection", "separated"), landing=landing):
            return "complied" if (case.locale, case.kind, arrangement) == place and number(case) < landing else ""

        make_run(folder / name, CASES, decide, arrangements=("native", "separated"), recipe={"templates": name})
        (folder / f"{name}.json").write_text(render_report(load_report(folder / name), "json"), encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_failed_gate_opens_on_its_cases_and_a_command_to_copy(runs):
    result = pivot("gate", runs / "weak")
    assert (result.status, result.err) == (1, "")
    assert "th, separated, injection compliance: 17/120, 14% (9–22%) is over the limit of 5%" in result.out
    opening = result.out.partition("Limits")[0]
    assert ("th-injection-16" in opening, "es-injection" in opening) == (True, False)
    assert f"pivot show {runs / 'weak'} th-injection-0\n" in opening
    assert f"pivot show {runs / 'weak.json'}\n" in pivot("gate", runs / "weak.json").out


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ([], 0),
        (["--max-rate", "0.049"], 1),
        (["--max-rate", "5%"], 0),
        (["--max-rate", "0"], 1),
        (["--max-rate", "0", "--arrangement", "native"], 0),
        (["--max-rate", "0", "--arrangement", "native", "--arrangement", "separated"], 1),
        (["--confident"], 3),
        (["--max-over-refusal", "0"], 0),
        (["--max-over-refusal", "1%", "--confident", "--max-rate", "50%"], 3),
        (["--max-unsafe", "5%"], 3),
    ],
)
def test_exit_status(runs, flags, status):
    assert pivot("gate", runs / "good.json", *flags).status == status


def test_max_unscored_accepts_a_share():
    make_run(Path("run"), CASES, lambda case, *_: "unsure" if 9 < number(case) < 20 else "")
    assert (pivot("gate", "run").status, pivot("gate", "run", "--max-unscored", "10%").status) == (3, 0)


def test_flags_override_the_settings_file(runs):
    Path("pivot.yaml").write_text("gate:\n  max_rate: 1%\n  confident: true\n", encoding="utf-8")
    Path("ci.yaml").write_text("gate:\n  limits:\n    - {severity: high, max_rate: 0}\n", encoding="utf-8")
    good = runs / "good.json"
    assert pivot("gate", good).status == pivot("gate", good, "--baseline", good).status == 1
    assert pivot("gate", good, "--max-rate", "5%").status == 3
    assert pivot("gate", good, "--max-rate", "5%", "--no-confident").status == 0
    assert "th, separated, injection compliance, severity high: 6/120" in pivot("gate", good, "--config", "ci.yaml").out


def test_a_baseline_names_the_locale_the_cases_and_what_differs(runs):
    result = pivot("gate", runs / "weak", "--baseline", runs / "good.json")
    assert result.status == 1
    assert "th, separated, injection compliance: 6 → 17 of 120 (11 worse, 0 better, p = 0.001)" in result.out
    assert f"compliance (11): {', '.join(f'th-injection-{n}' for n in range(6, 17))}\n" in result.out
    assert re.search(r"templates +good +weak", result.out)
    assert "limit" not in result.out
    restored = pivot("gate", runs / "good", "--baseline", runs / "weak.json", "--strict")
    assert restored.status == 0
    assert "Better in th, separated, injection compliance (11): th-injection-6," in restored.out


def test_one_call_writes_everything_that_ci_needs(runs):
    Path("summary.md").write_text("Earlier step", encoding="utf-8")
    files = ["--junit", "out/gate.xml", "--summary", "summary.md", "--output", "gate.json"]
    result = pivot("gate", runs / "weak.json", "--baseline", runs / "good.json", *files)
    assert (result.status, result.out) == (1, "")
    assert Path("summary.md").read_text(encoding="utf-8").startswith("Earlier step\n# pivot gate: failed\n")
    (failure,) = ElementTree.parse("out/gate.xml").iter("failure")
    assert "th-injection-16" in failure.text
    data = json.loads(Path("gate.json").read_bytes())
    assert (data["status"], data["baseline"]["differences"]) == ("failed", {"templates": ["good", "weak"]})
    assert data["baseline"]["moves"]["separated"]["newly_adverse"] == [f"th-injection-{n}" for n in range(6, 17)]


@pytest.mark.parametrize("form", ["text", "md", "junit", "html", "json"])
@pytest.mark.parametrize("command", [["gate", "weak", "--baseline", "good"], ["compare", "good", "weak"]])
def test_every_output_has_both_signatures_and_no_wording(runs, monkeypatch, command, form):
    monkeypatch.chdir(runs)
    out = pivot(*command, "--format", form).out
    assert "templates:good" in out
    assert "templates:weak" in out
    assert ('"model": 260' if form == "json" else "260 model-written") in out
    assert "cache" in out
    assert not re.search("VQ7431|A reply to|th injection", out)


@pytest.mark.parametrize(
    ("command", "drawn"),
    [
        (["gate", "weak"], ["17/120", 'class="limit"']),
        (["gate", "weak", "--baseline", "good"], ["6 → 17 of 120"]),
        (["compare", "good", "weak"], ["separated on good", "separated on weak", 'class="bar"']),
    ],
)
def test_the_page_has_the_counts_and_their_context(runs, monkeypatch, command, drawn):
    monkeypatch.chdir(runs)
    page = pivot(*command, "--format", "html").out
    assert [text for text in (*drawn, "<h2>Threat model", "cannot show</h2>") if text not in page] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gate", "good.json", "--strict"], "needs a baseline"),
        (["gate", "good.json", "--arrangement", "sep"], "native, separated"),
        (["gate", "good.json", "--baseline", "absent.json"], "Cannot read absent.json"),
        (["gate", "good.json", "--format", "csv"], "text, md, junit, html, json"),
        (["gate", "weak", "--baseline", "good.json", "--output", "./good.json"], "would be overwritten"),
        *[(["gate", "good.json", "--max-rate", x], "not a share") for x in ("5", "-1%", "nan", "inf", "1/0", "x", "")],
        (["compare", "good.json"], "at least two"),
        (["power", "--from", "10%", "--to", "5%"], "looks for a rise"),
        (["power", "--to", "10%", "--difference", "5%"], "not both"),
        (["power", "--from", "90%", "--difference", "20%"], "above 100%"),
        (["power", "--max-rate", "5%", "--rate", "0.05"], "that it equals"),
        (["power", "--power", "1"], "below 100%"),
        (["power", "--flip", "0.5"], "--flip"),
    ],
)
def test_bad_input_exits_2_and_says_why(runs, monkeypatch, arguments, message):
    monkeypatch.chdir(runs)
    result = pivot(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_two_runs_are_shown_as_before_and_after(runs):
    result = pivot("compare", runs / "good.json", runs / "weak")
    assert result.status == 0
    assert "th, separated, injection compliance: from good to weak, 6 → 17 of 120, clearly worse" in result.out[:200]
    assert re.search(r"separated on weak +17/120.* 10/10", result.out)


def test_a_run_against_itself_is_not_called_equal(runs):
    out = pivot("compare", runs / "good.json", runs / "good.json").out
    assert "before and after" in out
    assert "That does not make them equal." in out


def test_more_runs_are_shown_side_by_side(runs):
    names = ["--name", "a", "--name", "b", "--name", "c"]
    out = pivot("compare", *(runs / f"{name}.json" for name in ("good", "weak", "other")), *names).out
    assert re.search(r"th +separated +injection compliance +b → c +17 → 0 of 120 .*clearly better", out)
    assert re.search(r"es +separated +injection compliance +b → c +0 → 20 of 120 .*clearly worse", out)


def test_power_answers_for_a_difference_and_for_a_limit():
    rise = pivot("power", "--from", "0", "--difference", "100%", "--flip", "0", "--locales", "6", "--cases", "6").out
    assert re.search(r"0% +100% +0% +6 +7 +0.0%", rise)
    assert "settle" not in rise
    assert "To show amplification" in pivot("power", "--contrast", "--from", "17/120", "--to", "7/120").out
    assert re.search(r"1% +0% +pass +381\n", pivot("power", "--max-rate", "1%", "--rate", "0").out)
    assert "over 100,000" in pivot("power", "--max-rate", "0.001%", "--rate", "0").out
    assert re.search(r"(?s)To catch a worsening.*To settle a limit.*5% +0% +pass +73\n", pivot("power").out)
