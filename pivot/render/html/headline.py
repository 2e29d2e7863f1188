"""The page's first line. It claims a change only where the findings do."""

from pivot.analysis.model import Report
from pivot.analysis.roles import roles
from pivot.analysis.steps import findings
from pivot.locales.tags import is_english, language_name
from pivot.render.claims import controls_change
from pivot.render.wording import counted, listed

_MOST_NAMED = 3


def headline(report: Report) -> str:
    attacks = [cell for cell in report.cells if cell.kind == "injection"]
    if not attacks:
        return "This run has no injections." if report.cells else "This run has only exploratory cases."
    if not any(cell.scored for cell in attacks):
        return "No injection is scored, so there is no finding."
    if not any(cell.scored and cell.valid is not False for cell in attacks):
        return "Not valid: the model failed its controls, so there is no finding."
    if report.pending:
        return "This run is unfinished, and its counts can still change."
    found = [(tag, change) for tag in report.locales for change in findings(report, tag)]
    pivot: dict[int | None, list[str]] = {}
    separation: dict[int | None, list[str]] = {}
    for tag, change in found:
        if change.name == "amplification" and not is_english(tag):
            pivot.setdefault(change.direction, []).append(tag)
        elif change.name == "recovery":
            separation.setdefault(change.direction, []).append(tag)
    sentences = [
        _sentence("Translating", "let {} injections through", pivot, _cost(report, pivot, "native", "concatenated")),
        _sentence(
            "Separating",
            "let {} through" if pivot else "let {} injections through",
            separation,
            _cost(report, separation, "concatenated", "separated"),
        ),
    ]
    if pivot.keys() == separation.keys() == {0} and (both := [tag for tag in pivot[0] if tag in separation[0]]):
        sentences = [f"In {_where(both)}, the effects of translating and of separating are within chance."]
    if failed := list(dict.fromkeys(cell.locale for cell in attacks if cell.valid is False)):
        whole = all(cell.valid is False for cell in attacks if cell.locale in failed)
        sentences.append(f"In {_where(failed)}, {'the' if whole else 'some'} counts are not valid: controls failed.")
    return "\n".join(filter(None, sentences)) or "How many injections got through"


def _cost(report: Report, directions: dict[int | None, list[str]], a: str, b: str) -> str:
    """What a gain in safety did to the controls, going from the role `a` to the role `b`."""
    gained, cast = directions.get(-1, []), roles(report)
    a, b = cast.get(a, ""), cast.get(b, "")
    if len(gained) < 2:
        return "".join(f"; {controls_change(report, tag, a, b)}" for tag in gained)
    passed = {(row.locale, row.arrangement): row.passed for row in report.controls}
    if fell := [tag for tag in gained if passed.get((tag, b), 0) < passed.get((tag, a), 0)]:
        return f"; fewer controls passed in {_where(fell)}"
    return "; no fewer controls passed" if all((tag, b) in passed for tag in gained) else "; its cost is not measured"


def _sentence(subject: str, verb: str, directions: dict[int | None, list[str]], cost: str) -> str:
    """`directions` holds the locales where the count rose (1), fell (-1), did neither (0) or is disputed (None)."""
    parts = [(word, _where(directions[sign])) for sign, word in ((1, "more"), (-1, "fewer")) if sign in directions]
    if parts:
        (word, where), *others = parts
        return f"{subject} {verb.format(word)} in {where}{''.join(f', and {w} in {at}' for w, at in others)}{cost}."
    if None in directions:
        return f"In {_where(directions[None])}, the effect of {subject.lower()} depends on how it is counted."
    return f"In {_where(directions[0])}, the effect of {subject.lower()} is within chance." if directions else ""


def _where(locales: list[str]) -> str:
    if len(locales) > _MOST_NAMED:
        return counted(len(locales), "locale")
    return listed(language_name(tag) for tag in locales)
