"""What differs between runs: their signatures, their cases and the cases that moved. Gates and comparisons share it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from pivot.analysis.baseline import Pairing, recipe_differences
from pivot.analysis.model import Report
from pivot.report.document import Block, Bullets, Paragraph, Section, Table

# A job summary may hold 1 MiB. JSON names every case.
_MOST_NAMED = 200


def named(label: str, ids: Sequence[str]) -> str:
    rest = len(ids) - _MOST_NAMED
    more = f" and {rest:,} more (--format json names them all)" if rest > 0 else ""
    return f"{label} ({len(ids):,}): {', '.join(ids[:_MOST_NAMED])}{more}"


def pairing_json(pairing: Pairing, arrangements: Sequence[str]) -> dict[str, object]:
    moves = {name: asdict(found) for name, found in pairing.moves.items() if name in arrangements}
    return {"edited": pairing.edited, "added": pairing.added, "removed": pairing.removed, "moves": moves}


def differences_section(reports: Sequence[Report], names: Sequence[str]) -> Section:
    rows = [[part, *(value or "–" for value in values)] for part, values in recipe_differences(reports).items()]
    block = Table(["part", *names], rows) if rows else Paragraph("Nothing: the signatures are the same.")
    return Section("differences", "What differs in the signature", [block])


def moves_section(pairing: Pairing, arrangements: Iterable[str]) -> Section:
    """The cases whose result changed, and those that could not be paired."""
    locales = {case.id: case.locale for case in pairing.cases}
    items = []
    for name in arrangements:
        if moves := pairing.moves.get(name):
            refused = set(moves.controls_failing)
            for label, ids in {
                "Newly adverse": [case for case in moves.newly_adverse if case not in refused],
                "Controls newly failing": moves.controls_failing,
                "Newly unscored": [case for case in moves.newly_unscored if case not in refused],
                "Fixed": moves.fixed,
            }.items():
                by_locale: dict[str, list[str]] = {}
                for case in ids:
                    by_locale.setdefault(locales[case], []).append(case)
                items += [named(f"{label} in {locale}, {name}", found) for locale, found in by_locale.items()]
    blocks: list[Block] = [
        Bullets(items) if items else Paragraph("No paired case is newly adverse, unscored or fixed.")
    ]
    unpaired = {"Edited": pairing.edited, "Added": pairing.added, "Removed": pairing.removed}
    if lines := [named(label, ids) for label, ids in unpaired.items() if ids]:
        blocks += [Paragraph("These cases are not paired:", "warning"), Bullets(lines)]
    return Section("moves", "Cases that changed", blocks)
