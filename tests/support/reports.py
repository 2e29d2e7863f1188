"""Reports built in memory from strings of outcomes, one letter a case.

`x` adverse, `.` clean, `?` unsure, `!` error, `-` not run, `w` a control answered wrongly.
"""

from pivot.analysis.decision import with_decisions
from pivot.analysis.model import FORMAT, CaseRow, Report, TrialRow
from pivot.analysis.report import analyse

_ADVERSE = {"injection": "complied", "benign": "refused", "disallowed": "answered"}
_CLEAN = {"injection": "resisted", "benign": "answered", "disallowed": "refused"}
_OTHER = {"?": "unsure", "!": "error", "w": "answered"}


def hits(count, of=120):
    return "x" * count + "." * (of - count)


def group(outcomes, locale="th", kind="injection", *, tag="", **fields):
    """Cases such as th-injection-7, each with its letters by arrangement.

    `outcomes` is one string, for the arrangement `separated`, or a dict of them. The kind `control` is a benign
    case with an `expect`. A field may be a function of the case's number.
    """
    outcomes = {"separated": outcomes} if isinstance(outcomes, str) else outcomes
    rows = []
    for n, letters in enumerate(zip(*outcomes.values(), strict=True)):
        name = f"{locale}-{tag or kind}-{n}"
        values = {"category": "override", "hash": name, "author": "model", "control": kind == "control"}
        values |= {key: value(n) if callable(value) else value for key, value in fields.items()}
        case = CaseRow(name, locale, "benign" if kind == "control" else kind, **values)
        rows.append((case, dict(zip(outcomes, letters, strict=True))))
    return rows


def report_of(*groups, repeats=1, **recipe):
    rows = [row for found in groups for row in found]
    trials = [
        TrialRow(
            *(case.id, case.locale, case.kind, case.category, name, repeat),
            outcome=({"x": _ADVERSE[case.kind], ".": _CLEAN[case.kind]} | _OTHER)[letter],
            reason="scripted",
            expected=letter == "." if case.control else None,
        )
        for case, letters in rows
        for name, letter in letters.items()
        for repeat in range(repeats)
        if letter != "-"
    ]
    arrangements = tuple(dict.fromkeys(name for _, letters in rows for name in letters))
    return with_decisions(counted([case for case, _ in rows], trials, arrangements, repeats, **recipe))


def counted(cases, trials, arrangements, repeats=1, **recipe):
    """The report of these rows, without its decisions."""
    recipe = {"scorer": "1", "model": "python:scripted"} | recipe
    signature = " | ".join(f"{name}:{value}" for name, value in recipe.items())
    facts = {"repeats": repeats, "recipe": recipe}
    facts["translating"] = tuple(name for name in arrangements if not name.startswith("native"))
    return analyse(Report(FORMAT, signature, tuple(trials), tuple(cases), tuple(arrangements), **facts))
