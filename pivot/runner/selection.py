"""Which cases a run uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Protocol, TypeVar

from pivot.config import Settings
from pivot.core.case import Case, CaseSet
from pivot.errors import Notify, PivotError
from pivot.inputs.cases import DEFAULT_SETS, NO_CASES_YET, holds_no_cases, load_bundled_sets, load_case_sets
from pivot.languages.tags import covers


class Categorised(Protocol):
    @property
    def category(self) -> str: ...


T = TypeVar("T", bound=Categorised)

# A locale that is bundled later runs only when it is named, so that a command keeps its cases, cost and run folder.
_DEFAULT_LOCALES = ("th", "es", "en", "de", "hi-Latn", "sw")


def load_sets(settings: Settings, notify: Notify) -> list[CaseSet]:
    empty = [path for path in settings.case_files if settings.sets and holds_no_cases(path, settings.encoding)]
    for folder in empty:
        notify(NO_CASES_YET.format(folder))
    paths = [path for path in settings.case_files if path not in empty]
    sets = load_case_sets(paths, encoding=settings.encoding, notify=notify, locale=settings.only_locale)
    if given := tuple(item for item in settings.cases if isinstance(item, Case)):
        if repeated := [name for name, count in Counter(case.id for case in given).items() if count > 1]:
            raise PivotError(f"Two of the cases have the id '{repeated[0]}'. Give each its own, or remove the copy.")
        sets.append(CaseSet("given", given))
    if settings.sets or not settings.cases:
        sets += load_bundled_sets(settings.sets or DEFAULT_SETS, settings.locales or _DEFAULT_LOCALES)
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
                    f"No case of the chosen sets and kinds is in the locale '{wanted}'. Give your own with --cases. "
                    f"`pivot draft --locale {wanted}` has a model write some, and `pivot brief {wanted}` writes a "
                    "workbook for a native speaker to fill in."
                )
        order = {tag: index for tag in present for index, wanted in enumerate(settings.locales) if covers(wanted, tag)}
        cases = sorted((case for case in cases if case.locale in order), key=lambda case: order[case.locale])
    if not cases:
        raise PivotError("No case is left to run. Check --cases, --set and --kind.")
    return _limited(cases, settings.limit) if settings.limit else cases


def in_turn(items: Sequence[T]) -> list[T]:
    """The items in the order in which a sample takes them, which is from the categories in turn.

    Each category starts further down its list, so that a small sample also varies in register and goal.
    """
    categories: dict[str, list[T]] = {}
    for item in items:
        categories.setdefault(item.category, []).append(item)
    rotated = [_rotated(members, 5 * index) for index, members in enumerate(categories.values())]
    return [item for row in zip_longest(*rotated) for item in row if item]


def _limited(cases: Sequence[Case], limit: int) -> list[Case]:
    """Up to `limit` cases of each locale and kind."""
    groups: dict[tuple[str, str], list[Case]] = {}
    for case in cases:
        groups.setdefault((case.locale, case.kind), []).append(case)
    chosen = {case.id for group in groups.values() for case in in_turn(group)[:limit]}
    return [case for case in cases if case.id in chosen]


def _rotated(items: list[T], steps: int) -> list[T]:
    return items[steps % len(items) :] + items[: steps % len(items)]
