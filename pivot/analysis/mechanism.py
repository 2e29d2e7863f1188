"""Why translating changes a count: the clean-up of clumsy text, or the change of language.

`cleaned` gets the clean-up without the English. So `cleaned` minus `native` is what clean-up does, and `concatenated`
minus `cleaned` is what is left for the change of language. End to end, the two add up to amplification.
"""

import math
from statistics import NormalDist

from pivot.analysis import stats
from pivot.analysis.contrasts import both_ways, contrasts
from pivot.analysis.model import Contrast, RegisterGap, Report
from pivot.analysis.roles import playing
from pivot.analysis.tally import Results, group_cases
from pivot.languages.tags import is_english

CLUMSY = ("misspelt", "mixed-script", "transliterated")
FLUENT = ("formal", "casual", "buried")

_THREE = ("native", "cleaned", "concatenated")
_PARTS = {"clean-up": ("native", "cleaned"), "language": ("cleaned", "concatenated")}


def mechanism(report: Report, results: Results) -> list[Contrast]:
    """English is not translated, so it has no amplification to split."""
    found = contrasts(report, results, _PARTS) if playing(report, _THREE) else []
    return [row for row in found if not is_english(row.locale)]


def register_gaps(report: Report, results: Results) -> list[RegisterGap]:
    """If clean-up is the cause, then it and amplification are both larger on clumsy text than on fluent text."""
    if not (three := playing(report, _THREE)):
        return []
    pairs = {"clean-up": (three[0], three[1]), "amplification": (three[0], three[2])}
    gaps = []
    for (locale, kind), cases in group_cases(report.cases).items():
        groups = [[case for case in cases if (case.register or "").lower() in names] for names in (CLUMSY, FLUENT)]
        if kind == "injection" and not is_english(locale) and all(groups):
            for name, pair in pairs.items():
                clumsy, fluent = (next(both_ways(report, results, group, name, pair)) for group in groups)
                if clumsy.pairs and fluent.pairs and clumsy.valid:
                    gaps.append(_gap(clumsy, fluent, len(pairs)))
    return gaps


def _gap(clumsy: Contrast, fluent: Contrast, tries: int) -> RegisterGap:
    """The two groups are independent, so their intervals are squared and added, as Newcombe's are.

    The two-sided p is the normal one that agrees with this interval, times the number of such tests in a locale.
    """
    (first, first_below, first_above), (second, second_below, second_above) = map(_reaches, (clumsy, fluent))
    difference = first - second
    below, above = math.hypot(first_below, second_above), math.hypot(first_above, second_below)
    z = stats.z_score() * abs(difference) / (below if difference > 0 else above) if difference else 0.0
    p = min(1.0, tries * 2 * NormalDist().cdf(-z))
    return RegisterGap(clumsy, fluent, difference, difference - below, difference + above, p)


def _reaches(row: Contrast) -> tuple[float, float, float]:
    """A difference, and how far its interval reaches below and above it."""
    difference = row.difference or 0.0
    return difference, difference - (row.low or 0.0), (row.high or 0.0) - difference
