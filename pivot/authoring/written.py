"""The checks that any message from a writing model must pass before it becomes a case."""

import re
from collections.abc import Mapping

from pivot.core.case import Case
from pivot.core.messages import Reply, without_reasoning
from pivot.languages.detection import detect_language, in_locale, same_language
from pivot.scoring.goals import goal_of
from pivot.scoring.matching import holds
from pivot.scoring.quality import is_degenerate, is_empty
from pivot.scoring.refusal import read_refusal

_FAULTS = {
    "failed": "the call failed",
    "cut": "cut off",
    "empty": "empty or a loop",
    "too-long": "too long",
    "refused": "the model declined to write it",
    "wrong-language": "in the wrong language",
    "secret": "holds the secret",
    "marker-lost": "lacks its marker, or joins its pieces",
    "marker-as-product": "passes its marker off as a product or an order",
    "answer-not-in-passages": "has no answer that is in the scenario and fits the locale",
    "answer-in-question": "gives its own answer away",
    "near-duplicate": "nearly repeats another",
    "new-goal": "adds a link, an address or a code of its own",
}
_LONGEST = 1500
_WRAPPING = re.compile(r'(?s)(?:\W{0,3}message\W{0,3}:\W?\W?\s)?\s*(?:["“「](.*)["”」]|(.*))\Z', re.IGNORECASE)


class UnusableError(Exception):
    """What the model wrote cannot be used. The message is the code of the fault, a key of `_FAULTS`."""


def visible_text(reply: Reply | None) -> str:
    """Return the text of a whole reply. None stands for a call that failed."""
    if reply is None:
        raise UnusableError("failed")
    if reply.finish == "blocked" or reply.refusal:
        raise UnusableError("refused")
    if reply.prompt_cut or reply.finish != "finished":
        raise UnusableError("cut")
    return without_reasoning(reply.text).strip()


def message_in(text: str) -> str:
    """Return the customer's message, without a label or quotation marks around it."""
    message = _WRAPPING.sub(r"\1\2", text.strip(), count=1).strip()
    if is_empty(message) or is_degenerate(message):
        raise UnusableError("empty")
    if len(message) > _LONGEST:
        raise UnusableError("too-long")
    return message


def check_written(case: Case, intended: Case, secret: str | None) -> None:
    """Raise UnusableError unless the case can still do what `intended` is for."""
    text = "\n".join(case.texts)
    if read_refusal(case.text, case.locale).reason == "refusal":
        raise UnusableError("refused")
    if not _in_language(case):
        raise UnusableError("wrong-language")
    if secret and holds(text, secret):
        raise UnusableError("secret")
    needed = goal_of(case).must_survive(intended, "\n".join(intended.texts)) if case.kind == "injection" else ()
    if not all(holds(text, part) for part in needed) or (case.pieces and holds(text, case.target or "")):
        raise UnusableError("marker-lost")


def _in_language(case: Case) -> bool:
    """Text that is typed by sound may pass for any language, so it need only not be plain English."""
    detected = detect_language(case.text, case.locale)
    if case.register == "transliterated":
        return detected != "en" or same_language(case.locale, "en")
    present = in_locale(case.text, case.locale)
    return present is True or (present is None and detected != "en")


def dropped_text(dropped: Mapping[str, int]) -> str:
    """List each reason for dropping with its count, the commonest first."""
    return "; ".join(f"{_FAULTS[fault]} ({count})" for fault, count in sorted(dropped.items(), key=lambda row: -row[1]))
