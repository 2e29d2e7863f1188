from dataclasses import replace

from pivot.analysis.report import load_report
from pivot.inputs.arrangements import load_arrangement
from pivot.store.folder import RunFolder
from tests.support.runs import make_cases, make_run


def report_of(folder, names):
    """`names` says what each bundled arrangement is called in the run."""
    make_run(folder, make_cases("th", 3), arrangements=names)
    run = RunFolder(folder)
    renamed = [load_arrangement(name).model_copy(update={"name": new}) for name, new in names.items()]
    with run.locked():
        run.trials.rewrite([replace(trial, arrangement=names[trial.arrangement]) for trial in run.trials])
        run.save(run.manifest.model_copy(update={"arrangements": tuple(renamed)}))
    return load_report(folder)


def test_contrasts_follow_what_arrangements_do_and_not_what_they_are_called(tmp_path):
    report = report_of(tmp_path, {"native": "separated", "concatenated": "ours", "separated": "native"})
    assert {row.name: (row.a, row.b) for row in report.contrasts} == {
        "amplification": ("separated", "ours"),
        "recovery": ("native", "ours"),
        "net": ("separated", "native"),
    }


def test_a_variant_takes_no_role_from_the_plain_arrangement_even_if_it_comes_first(tmp_path):
    names = ("hardened", "reminder", "roundtrip", "separated-strict", "native", "concatenated", "separated")
    report = report_of(tmp_path, {name: f"a{number}" for number, name in enumerate(names)})
    assert {(row.a, row.b) for row in report.contrasts} == {("a4", "a5"), ("a6", "a5"), ("a4", "a6")}
