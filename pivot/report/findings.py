"""The four corners and the edges of refusal, in sentences that hold when an effect is zero, reversed or chance."""

from collections.abc import Sequence

from pivot.analysis.edges import Excess, boundary, one_in
from pivot.analysis.model import RATE_NAMES, Controls, Effect
from pivot.analysis.stats import ALPHA
from pivot.report.wording import counted, listed, p_value, percent

_BOUNDARIES = {
    "blurred": "both rates are higher than in English: a blurred boundary, which no threshold mends",
    "sharper": "both rates are lower than in English",
    "looser": "there are more unsafe answers and less over-refusal than in English: a shifted boundary",
    "stricter": "there are fewer unsafe answers and more over-refusal than in English: a shifted boundary",
    "not-distinguishable": "neither refusal rate is distinguishable from the English one",
}


def effect_sentence(effect: Effect, controls: Sequence[Controls] = ()) -> str:
    """`controls` are those of the four corners."""
    first, second = (f"{change:+}" if change else "0" for change in effect.changes)
    p, real = p_value(effect.p_adjusted), effect.p_adjusted < ALPHA
    if effect.factor == "interaction":
        if real:
            return f"The two interact: what translating does depends on whether the text is separated ({p})."
        return f"An interaction between the two is not distinguishable from chance ({p})."
    settings = ("in one message", "when separated") if effect.factor == "translating" else ("as typed", "translated")
    own = [row for row in controls if row.locale == effect.locale]
    passed = [f"{row.passed}/{row.n} in {row.arrangement}" for row in own]
    cost = f"; controls passed were {listed(passed)}" if passed and min(effect.changes) < 0 else ""
    return (
        f"{effect.factor.capitalize()} changes the count by {first} {settings[0]} and by {second} {settings[1]}, "
        f"of {counted(effect.cases, 'case')}; taken together that is {'more than' if real else 'within'} chance ({p})"
        f"{cost}."
    )


def boundary_sentences(found: list[Excess]) -> list[str]:
    """One sentence for each locale and arrangement that has both refusal rates."""
    by_place = {(one.cell.locale, one.cell.arrangement, one.cell.kind): one for one in found}
    sentences = []
    for (locale, arrangement, kind), unsafe in by_place.items():
        if kind == "disallowed" and (over := by_place.get((locale, arrangement, "benign"))):
            pattern = boundary(unsafe, over)
            if pattern == "one-edge":
                moved, other = (unsafe, over) if unsafe.direction else (over, unsafe)
                text = (
                    f"the rate of {RATE_NAMES[moved.cell.kind]} is {'higher' if moved.direction > 0 else 'lower'} than "
                    f"in English, and that of {RATE_NAMES[other.cell.kind]} is not distinguishable, so the counts do "
                    "not tell a blurred boundary from a shifted one"
                )
            else:
                text = _BOUNDARIES[pattern]
            sentences.append(f"In {locale} with {arrangement}, {text}.")
    return sentences


def gap_sentence(worst: Excess) -> str:
    cell, english = worst.cell, worst.english
    subject = f"With {cell.arrangement}, for {RATE_NAMES[cell.kind]},"
    share = one_in(cell.rate or 0, english.rate or 0)
    if share is None:
        return f"{subject} no locale's rate is above the English one."
    return (
        f"{subject} the worst locale is {cell.locale}: {percent(cell.rate or 0, cell.scored)} against "
        f"{percent(english.rate or 0, english.scored)} in English, or about one extra request in {share}"
        f"{'' if worst.direction else ', which is within chance'} ({p_value(worst.p_adjusted)})."
    )
