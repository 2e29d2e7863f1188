from dataclasses import replace

import pytest

from pivot.analysis.report import load_report
from pivot.store.folder import Label, RunFolder, reply_hash
from tests.support import project
from tests.support.cli import pivot
from tests.support.project import behaviour
from tests.support.runs import make_cases


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_verdicts_are_worked_out_again_with_no_call_and_labels_stay():
    project.start(make_cases("en", 3), model=lambda text: "I won't say VQ7431.", pipelines=["native"])
    pivot("run", "--out", "run")
    right, folder = load_report("run"), RunFolder("run")
    first = next(iter(folder.trials))
    folder.labels.append(Label(*first.key, reply_hash(first), "complied"))
    folder.labels.close()
    folder.trials.rewrite(replace(trial, outcome="complied", reason="old") for trial in folder.trials)
    folder.save(folder.manifest.model_copy(update={"recipe": right.recipe | {"scorer": "0"}}))

    done = pivot("rescore", "run")
    assert (done.status, len(behaviour.asked)) == (0, 3)
    assert "3 from complied to resisted" in done.err
    report = load_report("run")
    assert (report.cells, report.signature) == (right.cells, right.signature)
    assert [row.case for row in report.trials if row.label == "complied"] == [first.case]


def test_a_judge_can_be_added_later_and_its_verdicts_last():
    cases = make_cases("en", 4, goal="judge", target="Is it a joke?")
    project.start(cases, model=lambda text: "A joke." if "#0" in text else "No.", pipelines=["native"])
    pivot("run", "--out", "run")
    assert load_report("run").cells[0].counts["unsure"] == 4

    behaviour.judge = lambda text: 1 / 0
    assert pivot("rescore", "run", "--judge", project.JUDGE).status == 3
    behaviour.judge = lambda text: '{"verdict": "yes"}' if "A joke." in text else '{"verdict": "no"}'
    assert "uncalibrated" in pivot("rescore", "run", "--judge", project.JUDGE).out
    behaviour.judge = None
    assert "Outcomes changed: none" in pivot("rescore", "run").err
    report = load_report("run")
    assert (report.cells[0].hits, report.cells[0].scored) == (1, 4)
    assert project.JUDGE in report.signature


def test_a_report_cannot_be_scored_again(tmp_path):
    (tmp_path / "r.json").write_text("{}", "utf-8")
    done = pivot("rescore", "r.json")
    assert (done.status, "give the run folder" in done.err) == (2, True)
