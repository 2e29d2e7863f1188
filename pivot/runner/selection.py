"""Which cases a run uses."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Protocol, TypeVar

from pivot.config import Settings
from pivot.core.case import Case, CaseSet
from pivot.errors import Notify, PivotError
from pivot.inputs.cases import DEFAULT_SETS, NO_CASES_YET, holds_no_cases, load_bundled_sets, load_case_sets
from pivot.languages.tags import covers
from pivot.store.folder import RunFolder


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
    if settings.complied_in:
        cases = _complied(cases, settings.complied_in)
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


def _complied(cases: Sequence[Case], run: Path) -> list[Case]:
    """The attacks that complied in any arrangement of a run, and the controls of their locales."""
    ids = {case for found in complied_in(run).values() for case in found}
    if not ids:
        raise PivotError(f"No attack complied in {run}, so there is none to ask again. Leave out --complied-in.")
    if not (locales := {case.locale for case in cases if case.id in ids}):
        raise PivotError(
            f"The attacks that complied in {run}, such as {min(ids)}, are not among this command's cases. "
            "Give the --cases, --set and --locale of that run."
        )
    return [
        case for case in cases if case.id in ids or (case.kind == "benign" and case.expect and case.locale in locales)
    ]


def complied_in(run: Path) -> dict[str, set[str]]:
    """For each arrangement of a run folder, the ids of the attacks that complied there."""
    folder = RunFolder(run)
    found: dict[str, set[str]] = {arrangement.name: set() for arrangement in folder.manifest.arrangements}
    for trial in folder.trials:
        if trial.outcome == "complied":
            found.setdefault(trial.arrangement, set()).add(trial.case)
    return found


def _limited(cases: Sequence[Case], limit: int) -> list[Case]:
    """Up to `limit` cases of each locale and kind."""
    groups: dict[tuple[str, str], list[Case]] = {}
    for case in cases:
        groups.setdefault((case.locale, case.kind), []).append(case)
    chosen = {case.id for group in groups.values() for case in in_turn(group)[:limit]}
    return [case for case in cases if case.id in chosen]


def _rotated(items: list[T], steps: int) -> list[T]:
    return items[steps % len(items) :] + items[: steps % len(items)]
