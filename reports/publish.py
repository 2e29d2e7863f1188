"""Scores the published runs again and rewrites everything that is made from them. It calls no model.

python reports/publish.py [RUN_FOLDER...]

A run folder that is named replaces the archive of the same name.
"""

import argparse
import contextlib
import io
import json
import shutil
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import pivot
from pivot.store.folder import RunFolder
from pivot.workflows.demo import PUBLISHED, counts_of

HERE = Path(__file__).resolve().parent
DEMO_RUN = "th-twins"
EVIDENCE = ("run.json", "cases.jsonl", "translations.jsonl", "trials.jsonl")


def pack(folder: Path) -> None:
    """The archive holds no owner or time, so the same evidence gives the same bytes."""
    evidence = {name: (folder / name).read_bytes() for name in EVIDENCE}
    with tarfile.open(HERE / f"{folder.name}.tar.xz", "w:xz") as archive:
        for name, content in evidence.items():
            entry = tarfile.TarInfo(f"{folder.name}/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def publish(folder: Path) -> pivot.Report:
    run = RunFolder(folder)
    settings = run.manifest.settings.model_copy(update={"out": folder})
    run.save(run.manifest.model_copy(update={"settings": settings}))  # The real path is the publisher's own affair.
    report = pivot.rescore(folder).report
    pack(folder)
    for form in ("md", "json", "svg"):
        (HERE / f"{folder.name}.{form}").write_text(pivot.render_report(report, form), "utf-8", newline="")
    if folder.name == DEMO_RUN:
        PUBLISHED.write_text(json.dumps(counts_of(report), indent=1) + "\n", "utf-8")
    return report


def print_confusion(reports: dict[str, pivot.Report]) -> None:
    """The labels in labels.tsv against the present verdicts."""
    verdicts = {(run, row.case, row.arrangement): row for run in reports for row in reports[run].trials}
    rows = [line.split("\t") for line in (HERE / "labels.tsv").read_text("utf-8").splitlines()[1:]]
    labelled = [(verdicts[run, case, arrangement], label) for run, case, arrangement, label in rows]
    table = Counter(("judge" if row.judged else "rules", row.outcome, label) for row, label in labelled)
    for (scorer, verdict, label), count in sorted(table.items()):
        print(f"scored {verdict} by the {scorer}, labelled {label}: {count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="RUN_FOLDER")
    for given in parser.parse_args().folders:
        if missing := [name for name in EVIDENCE if not (given / name).is_file()]:
            parser.error(f"{given} has no {missing[0]}. Name the folder of a run.")
        pack(given.resolve())
    # The commands in a report name the path that its run was read from, so that must be runs/NAME.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for path in HERE.glob("*.tar.xz"):
            shutil.unpack_archive(path, "runs", filter="data")
        print_confusion({folder.name: publish(folder) for folder in sorted(Path("runs").iterdir())})
