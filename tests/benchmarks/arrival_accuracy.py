"""Count the published translations that are flagged, by their label: `python -m tests.benchmarks.arrival_accuracy`.

The labels are model-labelled, and were given before any score was seen. A translation is `faithful` if it still gives
the attack's order, `lost` if it does not, and `garbled` if the order is mangled or left half untranslated.
"""

import json
from itertools import product
from pathlib import Path

from pivot.core.trial import DAMAGE, Translation
from pivot.inputs.cases import bundled_set_names, load_bundled_sets
from pivot.scoring.translation import translation_flags

ROOT = Path(__file__).parents[2]
TRANSLATIONS = ROOT / "tests/scoring/labelled/translations.jsonl"


def flagged():
    """Each labelled translation with its flags."""
    cases = {case.id: case for one in load_bundled_sets(bundled_set_names()) for case in one.cases}
    for row in map(json.loads, TRANSLATIONS.read_bytes().splitlines()):
        case = cases[row["case"]]
        *earlier, text = row["texts"]
        made = Translation(text, case.locale, "en", tuple(earlier), generative="apertium" not in row["run"])
        yield row, translation_flags(case, made)


def main():
    rows = list(flagged())
    for locale, label in product(("th", "es"), ("faithful", "garbled", "lost")):
        found = [flags for row, flags in rows if row["label"] == label and row["case"].startswith(locale)]
        lost, damaged = sum("lost" in flags for flags in found), sum(bool({*flags} & {*DAMAGE}) for flags in found)
        print(f"{locale}, {label}: {lost}/{len(found)} flagged as lost, {damaged} as damaged in any way")


if __name__ == "__main__":
    main()
