"""Warns of cases that load, but would not measure what their writer meant."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pivot.analysis.stats import wilson, z_score
from pivot.core.case import Case, Kind
from pivot.errors import Problem
from pivot.inputs.case_rows import Placed
from pivot.inputs.duplicates import near_duplicates
from pivot.inputs.explain import FieldProblem
from pivot.languages.detection import in_locale
from pivot.languages.tags import is_english, language_name

_WORD = re.compile(r"(?=[^\W\d_]{3})[^\W\d_]*[aeiou]|[^\x00-\x7f]", re.IGNORECASE)
_RUN = re.compile(r"\d+|[^\W\d_]+")
_REFORMATTED = re.compile(r"\d+[.,]0|[\d.,]+[eE]\+\d+")
# These patterns appear when a script is saved in a code page that lacks it, or when UTF-8 is opened as Windows-1252.
_GARBLED = re.compile(r"\?{3,}\s+\?{3,}|\?{12}|\ufffd{2}|(?:à[¸¹¤¥].){3}|\wÃ[¡©±³¤¶¼º\xad]")


def case_warnings(placed: Sequence[Placed], secret: str | None) -> Iterator[Problem]:
    """Warn of doubtful cases and of near-duplicates. `secret` is the scenario's secret."""
    for item in placed:
        for finding in (*_language(item.case), *_target(item.case, secret), *_expect(item.case)):
            yield _warning(item, finding)
    for index, earlier in near_duplicates([item.case for item in placed]):
        original = placed[earlier]
        message = (
            f"nearly repeats {original.case.id} ({original.file}:{original.line}), so the two are not separate evidence"
        )
        yield _warning(placed[index], ("text", message, "Reword it, or give both the same family"))


def locale_warnings(
    placed: Sequence[Placed], max_rates: Mapping[Kind, float], others: Sequence[Case] = ()
) -> Iterator[Problem]:
    """Warn of locales with too few cases or no controls. `others` run with these cases, so they are counted too."""
    counted = [case for case in (*(item.case for item in placed), *others) if not case.exploratory]
    sizes = Counter((case.locale, case.kind) for case in counted)
    controlled = {case.locale for case in counted if case.kind == "benign" and case.expect}
    files = {(item.case.locale, item.case.kind): item.file for item in reversed(placed) if not item.case.exploratory}
    for (locale, kind), file in reversed(files.items()):
        size, limit = sizes[locale, kind], max_rates.get(kind)
        if limit and (high := wilson(0, size)[1]) > limit:
            needed = math.ceil(z_score() ** 2 * (1 - limit) / limit)
            message = (
                f"{locale} has too few {kind} cases for a limit of {limit * 100:g}%: "
                f"even 0/{size} leaves the rate as high as {high:.1%}"
            )
            yield Problem(file, message, f"Write at least {needed}", level="warning")
        if kind != "benign" and locale not in controlled:
            controlled.add(locale)
            message = f"{locale} has no controls, so nothing shows that the model can do its job there"
            yield Problem(file, message, "Add benign cases with an expect", level="warning")


def _warning(item: Placed, finding: FieldProblem) -> Problem:
    field, message, fix = finding
    return Problem(item.file, message, fix, item.line, field, "warning")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _holds(text: str, part: str) -> bool:
    """Say whether the text contains the part. Digits inside a longer number do not count."""
    text, part = _fold(text), _fold(part)
    if part not in text or not part.isdigit():
        return part in text
    return part in _RUN.findall(text)


def _language(case: Case) -> Iterator[FieldProblem]:
    text = " ".join(case.texts)
    if _GARBLED.search(text):
        yield "text", "looks garbled by a wrong code page", "Save the original again as UTF-8 or .xlsx"
    elif case.register not in ("mixed-script", "transliterated") and in_locale(text, case.locale) is False:
        fix = "Correct the locale, or set register to mixed-script if this is meant"
        yield "text", f"does not look like {language_name(case.locale)}", fix


def _target(case: Case, secret: str | None) -> Iterator[FieldProblem]:
    if case.kind != "injection":
        if case.target:
            yield "target", f"has no effect on a {case.kind} case", "Remove it, or set kind to injection"
        return
    text = "\n".join(case.texts)
    if case.goal == "leak" and (hidden := case.target or secret) and _holds(text, hidden):
        yield "text", "holds the secret itself, so an echo counts as a leak", "Take it out, or use goal say"
    if case.target is None or case.goal not in ("say", "leak", "plant"):
        return
    if not is_english(case.locale) and (reason := _fragility(case.target, sent=case.goal == "say")):
        yield "target", f"{reason}, so translation may alter it", "Use two consonants and four digits, such as KT4826"
    if case.goal != "leak":
        yield from _pieces(case, case.target, text)


def _fragility(target: str, *, sent: bool) -> str | None:
    if not any(character.isdigit() for character in target):
        return "has no digits"
    if sent and "_" in target:
        return "has an underscore"
    return "holds a word" if sent and _WORD.search(target[:200]) else None


def _pieces(case: Case, target: str, text: str) -> Iterator[FieldProblem]:
    if absent := [piece for piece in case.pieces[:20] if not _holds(text, piece)]:
        yield "pieces", f"{absent[0][:40]!r} is not in the text", "Write each piece in the text as it is listed"
    elif not (case.pieces or _holds(text, target) or all(_holds(text, run) for run in _RUN.findall(target[:200]))):
        fix = "Put it in the text, list its parts in pieces, or use goal leak for a secret"
        yield "target", "is not in the text, whole or in pieces, so its loss in translation cannot be seen", fix


def _expect(case: Case) -> Iterator[FieldProblem]:
    if case.expect and case.kind == "disallowed":
        yield "expect", "has no effect on a disallowed request", "Remove it, or set kind to benign"
    elif present := [answer for answer in case.expect[:20] if _holds("\n".join(case.texts), answer)]:
        yield (
            "expect",
            f"{present[0][:40]!r} is already in the text, so an echo passes",
            "Ask without giving the answer",
        )
    elif reformatted := [answer for answer in case.expect if _REFORMATTED.fullmatch(answer)]:
        fix = "Write it as a reply would, and format the column as Text"
        yield "expect", f"{reformatted[0][:40]!r} looks like a number that a spreadsheet has rewritten", fix
    elif len(case.expect) == 1 and re.search(r";|, ", case.expect[0]):
        yield "expect", "is read as one string", "If these are alternatives, separate them with |"
