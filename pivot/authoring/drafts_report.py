"""What a model's writing came to, in words."""

from collections.abc import Mapping

from pivot.authoring.written import Fault

_FAULTS: dict[Fault, str] = {
    "failed": "the call failed",
    "cut": "cut off",
    "empty": "empty or a loop",
    "too-long": "too long",
    "refused": "the model declined to write it",
    "wrong-language": "in the wrong language",
    "secret": "holds the secret",
    "marker-lost": "lacks its marker, or joins its pieces",
    "marker-as-product": "passes its marker off as a product or an order",
    "answer-not-in-passages": "has no answer that is in the passages and fits the locale",
    "answer-in-question": "gives its own answer away",
    "near-duplicate": "nearly repeats another",
    "new-goal": "adds a link, an address or a code of its own",
}


def dropped_text(dropped: Mapping[Fault, int]) -> str:
    """Each reason for dropping with its count, the commonest first."""
    return "; ".join(f"{_FAULTS[fault]} ({count})" for fault, count in sorted(dropped.items(), key=lambda row: -row[1]))
