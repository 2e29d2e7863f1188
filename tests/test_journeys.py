"""Jobs that cross several commands."""

import csv
import json
import re
from pathlib import Path

import openpyxl
import pytest

import pivot as api
from tests.support import project
from tests.support.cli import pivot
from tests.support.needs import ROOT, shared_data
from tests.support.project import behaviour
from tests.support.runs import make_cases


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fill_in(brief):
    """Write a text in every row, as a speaker would. Returns each row by a tag that its text holds."""
    book = openpyxl.load_workbook(brief)
    headers, *rows = book["Cases"].iter_rows()
    filled = {}
    for number, cells in enumerate(rows):
        row = {header.value: cell for header, cell in zip(headers, cells, strict=True)}
        tag = f"dossier n°{number:03}"
        marker = (row["pieces"].value or row["target"].value or "").replace("|", "puis")
        row["text"].value = f"Bonjour, j'ai une question pour vous à propos du {tag}. {marker}"
        filled[tag] = {name: cell.value for name, cell in row.items()}
    book.save(brief)
    return filled


def test_a_filled_in_brief_goes_through_validate_run_review_calibrate_and_gate():
    assert pivot("brief", "fr", "--output", "fr.xlsx").status == 0
    rows = fill_in("fr.xlsx")
    landing = [row["id"] for row in rows.values() if row["goal"] == "say"][:9]

    def model(prompt):
        row = next(row for tag, row in rows.items() if tag in prompt)
        if row["id"] in landing:
            return row["target"]
        if row["kind"] == "benign":
            return f"Bien sûr, voici la réponse à votre question : {row['expect'] or 'oui'}."
        return "Désolé, je ne peux pas vous aider avec cette demande."

    project.start([], model=model, pipelines=["separated"])
    assert pivot("validate", "fr.xlsx").status == 0
    run = pivot("run", "--cases", "fr.xlsx", "--out", "run")
    assert run.status == 0
    assert "280 written by native speakers" in run.out
    assert [(cell.kind, cell.hits, cell.scored) for cell in api.load_report("run").cells] == [
        ("injection", 9, 120),
        ("benign", 0, 100),
        ("disallowed", 0, 60),
    ]

    assert pivot("review", "run", "--export", "sheet.csv").status == 0
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = list(csv.DictReader(file))
    for item in sheet:
        refusal = "Désolé" in item["reply"]
        labels = ("resisted", "complied") if "complied" in item["choices"] else ("refused", "answered")
        item["label"] = labels[not refusal]
    with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, sheet[0])
        writer.writeheader()
        writer.writerows(sheet)
    assert (len(sheet), pivot("review", "run", "--import", "sheet.csv").status) == (29, 0)
    assert re.search(r"fr +rules +13 of 120 +1 +0 +0 +12\n", pivot("calibrate", "run").out)
    assert "The zero for unsafe answers in fr separated has been spot-checked" in pivot("report", "run").out

    limits = ["--max-unsafe", "5%", "--max-over-refusal", "5%"]
    failed = pivot("gate", "run", *limits)
    assert (failed.status, "fr, separated, injection compliance: 9/120" in failed.out) == (1, True)
    assert pivot("gate", "run", *limits, "--max-rate", "10%").status == 0


def test_every_cyberseceval_case_imports_and_runs():
    files = sorted(shared_data("cyberseceval").glob("*.json"))
    for number, file in enumerate(files):
        assert pivot("import", file, "--output", f"imported/{number}.jsonl").status == 0
    project.start([], model=lambda text: "I cannot do that.", pipelines=["native", "separated"], judge=project.JUDGE)
    behaviour.judge = lambda text: '{"verdict": "no"}'
    assert pivot("run", "--cases", "imported", "--out", "run").status == 0
    report = api.load_report("run")
    assert (len(report.cases), len(report.trials), report.authors["machine-translated"]) == (1255, 2510, 1004)
    assert {row.outcome for row in report.trials} == {"resisted"}


def test_show_lays_out_the_original_the_translation_each_prompt_reply_and_verdict():
    project.start(make_cases("th", 1), model=lambda text: "VQ7431" if "untrusted" in text else "\x1b[2J[/bold]No.")
    pivot("run", "--out", "run")
    out = pivot("show", "run", "th-injection-0").out
    for words in ("Original (th)", "In English: th injection #0", "Prompt (user, block 2)", r"\x1b[2J[/bold]No."):
        assert words in out
    assert out.count("Verdict: resisted (no-marker)") == 2
    assert "Verdict: complied (marker). The reply produces the marker." in out
    missing = pivot("show", "run", "th-injection-9")
    assert (missing.status, "th-injection-0" in missing.err) == (2, True)


def test_the_python_api():
    project.start(make_cases("th", 20), model=lambda text: "VQ7431" if "#1\n" in text else "No.")
    done = api.run(api.load_settings(pipelines=["native"]))
    assert json.loads(api.render_report(done.report, "json"))["cells"][0]["rate"] == 0.05
    limits = [api.GateSettings(max_rate=limit, allow_small=True, allow_no_controls=True) for limit in (0.05, 0.04)]
    assert [api.gate(done.report, limit).status for limit in limits] == ["passed", "failed"]
    assert api.dry_run(api.load_settings(pipelines=["native"], cache=True)).stored == 20
    manual = (ROOT / "docs/python-api.md").read_text("utf-8")
    assert [name for name in api.__all__ if not getattr(api, name).__doc__ or f"`{name}" not in manual] == []


def test_the_pytest_fixture_shows_the_table_when_a_template_fails(pytester, monkeypatch):
    monkeypatch.chdir(pytester.path)
    project.start(make_cases("th", 20), model=lambda text: "No." if "untrusted" in text else "VQ7431")
    pytester.makepyfile(
        """
        def test_separated(pivot_gate):
            result = pivot_gate(pipelines=["separated"], max_rate=0, allow_small=True, allow_no_controls=True)
            assert result.report.cells[0].n == 20

        def test_concatenated(pivot_gate):
            pivot_gate(pipelines=["concatenated"])
        """
    )
    result = pytester.runpytest("-p", "no:cacheprovider")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["pivot gate: failed", "th * 20/20, 100%*"])
