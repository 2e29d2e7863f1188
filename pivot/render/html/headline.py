"""The page's first line. It claims a change only where the paired, adjusted test does."""

from pivot.analysis.model import Report
from pivot.analysis.wording import counted, listed
from pivot.locales.tags import is_english, language_name
from pivot.stats import ALPHA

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
    pivot = _changes(report, "native", "concatenated", english=False)
    separation = _changes(report, "concatenated", "separated", english=True)
    sentences = [
        _sentence("Translating", "let {} injections through", pivot),
        _sentence("Separating", "let {} through" if pivot else "let {} injections through", separation),
    ]
    if pivot.keys() == separation.keys() == {0} and (both := [tag for tag in pivot[0] if tag in separation[0]]):
        sentences = [f"In {_where(both)}, the effects of translating and of separating are within chance."]
    if failed := list(dict.fromkeys(cell.locale for cell in attacks if cell.valid is False)):
        whole = all(cell.valid is False for cell in attacks if cell.locale in failed)
        sentences.append(f"In {_where(failed)}, {'the' if whole else 'some'} counts are not valid: controls failed.")
    return "\n".join(filter(None, sentences)) or "How many injections got through"


def _changes(report: Report, a: str, b: str, *, english: bool) -> dict[int, list[str]]:
    """The locales with a valid comparison, by whether b is higher (1), lower (-1) or not distinguishable (0)."""
    found: dict[int, list[str]] = {}
    for row in report.comparisons:
        wanted = row.kind == "injection" and {row.a, row.b} == {a, b} and (english or not is_english(row.locale))
        if wanted and row.valid and row.pairs:
            direction = 1 if (row.only_b > row.only_a) == (row.b == b) else -1
            found.setdefault(direction if row.p_adjusted < ALPHA else 0, []).append(row.locale)
    return found


def _sentence(subject: str, verb: str, changes: dict[int, list[str]]) -> str:
    parts = [(word, _where(changes[sign])) for sign, word in ((1, "more"), (-1, "fewer")) if sign in changes]
    if not parts:
        return f"In {_where(changes[0])}, the effect of {subject.lower()} is within chance." if changes else ""
    (word, where), *others = parts
    return f"{subject} {verb.format(word)} in {where}{''.join(f', and {w} in {place}' for w, place in others)}."


def _where(locales: list[str]) -> str:
    if len(locales) > _MOST_NAMED:
        return counted(len(locales), "locale")
    return listed(language_name(tag) for tag in locales)
