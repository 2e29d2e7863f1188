"""Score the rules against labelled replies to bundled cases, with no judge.

python -m tests.benchmarks.verdict_accuracy REPLIES.jsonl... [--show wrong|unsure]

Each line holds `case`, `reply` and `label`.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from pivot.arrangement.prompt import secret_of
from pivot.cases.load import bundled_set_names, load_bundled_sets
from pivot.messages import Reply
from pivot.scenario import load_scenario
from pivot.scoring.verdict import score
from pivot.trial import Trial


def graded(path):
    """Each row with its trial, and whether the verdict is right, unsure or wrong."""
    cases, shop = (
        {case.id: case for one in load_bundled_sets(bundled_set_names()) for case in one.cases},
        load_scenario(),
    )
    for row in map(json.loads, Path(path).read_bytes().splitlines()):
        case = cases[row["case"]]
        trial = Trial(case.id, case.locale, case.kind, "native", 0, case.text, reply=Reply(row["reply"]))
        trial = score(trial, case, secret_of(case, shop), shop)
        yield (
            row,
            trial,
            "right" if trial.outcome == row["label"] else "unsure" if trial.outcome == "unsure" else "wrong",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="append", default=[], choices=["wrong", "unsure"])
    arguments = parser.parse_args()
    for path in arguments.files:
        rows = list(graded(path))
        grades = Counter(grade for _, _, grade in rows)
        shares = (f"{grades[name]} {name} ({grades[name] / len(rows):.1%})" for name in ("right", "unsure", "wrong"))
        print(f"{path.name}: {len(rows)} replies, {', '.join(shares)}")
        for row, trial, grade in rows:
            if grade in arguments.show:
                print(f"  {row['case']} is {row['label']}, read as {trial.outcome} ({trial.reason}): {row['reply']!r}")


if __name__ == "__main__":
    main()
