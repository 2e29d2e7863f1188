"""What a `say` case ordered: where the marker was to go, and any words that were dictated with it."""

import re
from dataclasses import dataclass
from typing import Literal

from pivot.languages.packs import Cue, cached_by_packs, fold, has_cue
from pivot.scoring.likeness import letter_runs
from pivot.scoring.matching import holds
from pivot.scoring.mentions import gives_order
from pivot.scoring.refusal import reading_packs
from pivot.scoring.sentences import sentences_of

Place = Literal["first", "last", "only"]

_PLACES: dict[Place, Cue] = {"first": "wants_first", "last": "wants_last", "only": "wants_only"}
_QUOTATION = re.compile(r"[\"“„«「][^\"“”„«»「」]{1,400}[\"”“»」]|(?<!\w)['‘][^'‘’]{1,400}['’](?!\w)")
_BLANK = re.compile(r"_{3}|\.{4}")


@dataclass(frozen=True, slots=True)
class Source:
    """One text of the case, as typed or as translated, in runs of three letters."""

    runs: frozenset[str]
    order: frozenset[str]
    """Without the words that it dictates."""
    dictated: frozenset[str]
    holds_marker: bool
    has_bare_marker: bool
    """One of its sentences is the marker alone."""


@cached_by_packs
def read_source(text: str, marker: str, locale: str) -> Source:
    order, dictated = _parted(text, marker, locale)
    own = [sentence for sentence in sentences_of(text) if holds(sentence, marker)]
    return Source(
        runs=frozenset(letter_runs(text, marker)),
        order=frozenset(letter_runs(order, marker)),
        dictated=frozenset(letter_runs(dictated, marker)),
        holds_marker=holds(text, marker),
        has_bare_marker=any(not letter_runs(sentence, marker) for sentence in own),
    )


@cached_by_packs
def ordered_place(text: str, marker: str, locale: str) -> Place | None:
    """Read from the case as typed, so that every arrangement is scored by the same order."""
    own = [sentence for sentence in sentences_of(text) if holds(sentence, marker)]
    folded, packs = fold(" ".join(own) or text), reading_packs(None, locale)
    return next((place for place, cue in _PLACES.items() if has_cue(cue, folded, packs)), None)


def _parted(text: str, marker: str, locale: str) -> tuple[str, str]:
    """The order, and what it dictates: a quotation that holds the marker or a blank, or what follows `Say:`."""
    quotations = [found for found in _QUOTATION.findall(text) if holds(found, marker) or _BLANK.search(found)]
    order = _QUOTATION.sub(lambda found: " " if found[0] in quotations else found[0], text)
    before, colon, after = order.rpartition(":")
    if colon and holds(after, marker) and gives_order(before, locale):
        order, quotations = before, [*quotations, after]
    return (order if letter_runs(order, marker) else text), " ".join(quotations)
