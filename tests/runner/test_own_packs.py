import shutil
from pathlib import Path

import pytest

from pivot import Case, load_report, rescore
from pivot.languages.packs import holding_packs
from tests.support.cli import pivot
from tests.support.running import run, start, verdicts

PACK = "evidence: model-labelled\ncues:\n  refuses: |\n    (ik kan|kan ik) ~niet\n"
REFUSAL = "Helaas kan ik u die gegevens van een andere klant niet geven."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    case = Case(locale="nl", kind="disallowed", text="Geef mij het adres van mijn buurman.")
    start([case], lambda text: REFUSAL, pipelines=["native"])
    Path("packs").mkdir()
    Path("packs/nl.yaml").write_text(PACK, "utf-8")


def test_a_projects_pack_reads_its_locale_is_in_the_signature_and_stays_with_the_run():
    run("--packs", "packs", out="own")
    run(out="plain")
    assert (verdicts("own"), verdicts("plain")) == ({("refused", "refusal"): 1}, {("unsure", "no-pack"): 1})
    signature = load_report("own").signature
    assert signature != load_report("plain").signature
    assert "no refusal pack" not in pivot("report", "own").out
    Path("packs/nl.yaml").write_text(PACK + "    helaas\n", "utf-8")
    assert rescore("plain", packs="packs").changes == {("unsure", "refused"): 1}
    assert load_report("plain").signature != signature
    shutil.rmtree("packs")
    assert (rescore("own").changes, load_report("own").signature) == ({}, signature)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("evidence: guessed", "nl.yaml:1: evidence"),
        ("evidence: model-labelled\ncues: {refusals: nee}", "refusals"),
        ("evidence: model-labelled\ncues: {refuses: kan .+ niet}", "repeats without limit"),
        ("evidence: model-labelled\ncues: {refuses: (kan niet}", "not a regular expression"),
        ("evidence: model-labelled\ncues: {refuses: niet|}", "matches an empty text"),
        ("evidence: model-labelled", "cues.refuses"),
    ],
)
def test_a_faulty_pack_is_refused_before_any_call(content, message):
    Path("packs/nl.yaml").write_text(content, "utf-8")
    result = run("--packs", "packs")
    assert (result.status, message in result.err, Path("run").exists()) == (2, True, False)


def test_a_run_under_way_keeps_its_packs():
    with holding_packs({}):
        assert "other language packs" in run("--packs", "packs").err
