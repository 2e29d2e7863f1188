"""Which cases a run uses."""

from collections.abc import Sequence
from itertools import islice, zip_longest

from pivot.cases.load import DEFAULT_SETS, load_bundled_sets, load_case_sets
from pivot.cases.model import Case, CaseSet
from pivot.config import Settings
from pivot.errors import Notify, PivotError
from pivot.locales.tags import covers


def load_sets(settings: Settings, notify: Notify) -> list[CaseSet]:
    sets = load_case_sets(settings.cases, encoding=settings.encoding, notify=notify) if settings.cases else []
    if settings.sets or not settings.cases:
        sets += load_bundled_sets(settings.sets or DEFAULT_SETS, settings.locales)
    owners: dict[str, CaseSet] = {}
    for one in sets:
        for case in one.cases:
            if owners.setdefault(case.id, one) is not one:
                raise PivotError(f"The id '{case.id}' is in both {owners[case.id].name} and {one.name}. Change one.")
    return sets


def select(cases: Sequence[Case], settings: Settings) -> Sequence[Case]:
    """Apply the locales and the limit. A locale that was asked for and has no case is an error."""
    if settings.locales:
        present = dict.fromkeys(case.locale for case in cases)
        for wanted in settings.locales:
            if not any(covers(wanted, locale) for locale in present):
                raise PivotError(
                    f"No case of the chosen sets and kinds is in the locale '{wanted}'. Give your own with --cases; "
                    f"`pivot brief {wanted}` writes a workbook for a native speaker to fill in."
                )
        order = {tag: index for tag in present for index, wanted in enumerate(settings.locales) if covers(wanted, tag)}
        cases = sorted((case for case in cases if case.locale in order), key=lambda case: order[case.locale])
    if not cases:
        raise PivotError("No case is left to run. Check --cases, --set and --kind.")
    return _limited(cases, settings.limit) if settings.limit else cases


def _limited(cases: Sequence[Case], limit: int) -> list[Case]:
    """Up to `limit` cases of each locale and kind, taken from the categories in turn.

    Each category starts further down its list, so that a small sample also varies in register and goal.
    """
    groups: dict[tuple[str, str], dict[str, list[Case]]] = {}
    for case in cases:
        groups.setdefault((case.locale, case.kind), {}).setdefault(case.category, []).append(case)
    chosen = set()
    for categories in groups.values():
        rotated = [_rotated(members, 5 * index) for index, members in enumerate(categories.values())]
        chosen |= set(islice((case.id for row in zip_longest(*rotated) for case in row if case), limit))
    return [case for case in cases if case.id in chosen]


def _rotated(cases: list[Case], steps: int) -> list[Case]:
    return cases[steps % len(cases) :] + cases[: steps % len(cases)]
