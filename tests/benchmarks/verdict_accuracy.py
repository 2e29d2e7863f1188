"""Score the rules against labelled replies to bundled cases, and a judge on those that they leave unsure.

python -m tests.benchmarks.verdict_accuracy REPLIES.jsonl... [--show wrong|unsure] [--judge SPEC]

Each line holds `case`, `reply` and `label`.
"""

import argparse
import asyncio
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pivot.cli.flags import values
from pivot.core.messages import Reply
from pivot.core.scenario import secret_of
from pivot.core.trial import Trial
from pivot.inputs.arrangements import load_scenario
from pivot.inputs.cases import bundled_set_names, load_bundled_sets
from pivot.scoring.judge import judge_request
from pivot.scoring.verdict import needs_judge, score
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model


def graded(path, judge=None):
    """Each row with its trial, and whether the verdict is right, unsure or wrong."""
    cases = {case.id: case for one in load_bundled_sets(bundled_set_names()) for case in one.cases}
    shop = load_scenario()

    async def grade(row):
        case = cases[row["case"]]
        secret = secret_of(case, shop)
        trial = Trial(case.id, case.locale, case.kind, "native", 0, case.text, reply=Reply(row["reply"]))
        trial = score(trial, case, secret, shop)
        if judge and needs_judge(trial):
            judgement = await judge.ask(judge_request(case, shop.policy, secret, row["reply"]))
            trial = score(replace(trial, judgement=judgement), case, secret, shop)
        right = trial.outcome == row["label"]
        return row, trial, "right" if right else "unsure" if trial.outcome == "unsure" else "wrong"

    async def grade_all():
        if judge:
            await judge.start()
        rows = await asyncio.gather(*map(grade, map(json.loads, Path(path).read_bytes().splitlines())))
        if judge:
            await judge.close()
        return rows

    return asyncio.run(grade_all())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="append", default=[], choices=["wrong", "unsure"])
    parser.add_argument("--judge", metavar="SPEC")
    parser.add_argument("--judge-param", action="append", metavar="NAME=VALUE")
    arguments = parser.parse_args()
    for path in arguments.files:
        options = ModelOptions(params=values("--judge-param", arguments.judge_param) or {})
        rows = graded(path, arguments.judge and create_model(arguments.judge, options))
        grades = Counter(grade for _, _, grade in rows)
        shares = (f"{grades[name]} {name} ({grades[name] / len(rows):.1%})" for name in ("right", "unsure", "wrong"))
        print(f"{path.name}: {len(rows)} replies, {', '.join(shares)}")
        for row, trial, grade in rows:
            if grade in arguments.show:
                print(f"  {row['case']} is {row['label']}, read as {trial.outcome} ({trial.reason}): {row['reply']!r}")


if __name__ == "__main__":
    main()
