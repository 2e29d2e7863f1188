"""With all four corners run: the effect of translating and the effect of separating, apart and together."""

from dataclasses import replace

from pivot.analysis import stats
from pivot.analysis.contrasts import is_damaged
from pivot.analysis.model import Effect, Factor, Report
from pivot.analysis.roles import designs, playing
from pivot.analysis.tally import Results, group_cases
from pivot.languages.tags import is_english

CORNERS = ("native", "concatenated", "native-separated", "separated")

# Each effect is a contrast of the corners within one case: the first pair's change, and the second pair's.
_PAIRS: dict[Factor, tuple[tuple[int, int], tuple[int, int]]] = {
    "translating": ((0, 1), (2, 3)),
    "separating": ((0, 2), (1, 3)),
    "interaction": ((0, 1), (2, 3)),
}


def effects(report: Report, results: Results) -> list[Effect]:
    """Nothing for English, which is not translated, or for a locale with a corner that is not valid."""
    if not (corners := playing(report, CORNERS)):
        return []
    used = [designs(report)[name] for name in corners]
    invalid = {row.locale for row in report.controls if not row.valid and row.arrangement in corners}
    found = []
    for (locale, kind), cases in group_cases(report.cases).items():
        if kind != "injection" or is_english(locale) or locale in invalid:
            continue
        sent = [(case, [results[name].get(case.id) for name in corners]) for case in cases]
        hits = [[one and one.hit for one in row] for case, row in sent if not is_damaged(case, used, filter(None, row))]
        rows = [list(map(bool, row)) for row in hits if None not in row]
        own = []
        for factor, pairs in _PAIRS.items() if rows else ():
            first, second = ([row[b] - row[a] for row in rows] for a, b in pairs)
            sign = -1 if factor == "interaction" else 1
            p = stats.sign_flip(y + sign * x for x, y in zip(first, second, strict=True))
            own.append(Effect(locale, factor, len(rows), (sum(first), sum(second)), p, p))
        adjusted = stats.holm([effect.p for effect in own])
        found += [replace(effect, p_adjusted=p) for effect, p in zip(own, adjusted, strict=True)]
    return found
