"""How each family of sequence-to-sequence models is told the two languages."""

import re
from dataclasses import dataclass
from typing import Any

from babel import Locale, UnknownLocaleError

from pivot.errors import SetupError
from pivot.languages.tags import is_english, language_name, language_of
from pivot.services.translators.codes import find_code, require_codes, unsupported


@dataclass(frozen=True, slots=True)
class Direction:
    """What makes a model translate one pair."""

    prefix: str = ""
    """Goes before the text."""
    source_code: str | None = None
    """The tokenizer's `src_lang`."""
    first_token: int | None = None
    """The target's language token, which the output is made to start with."""
    notice: str = ""


def find_direction(label: str, model_type: str, tokenizer: Any, source: str, target: str) -> Direction:
    """Raises UnsupportedLocaleError where the model's tokenizer shows that it lacks a language or a script."""
    if model_type == "marian":
        return _marian(label, tokenizer, source, target)
    if model_type in ("m2m_100", "nllb-moe"):
        # M2M100 has a table of codes; NLLB has tokens such as spa_Latn.
        ids = getattr(tokenizer, "lang_code_to_id", None) or _tokens(tokenizer, r"([a-z]{3}_[A-Z][a-z]{3})")
        first, second = require_codes(label, source, target, ids, ids)
        return Direction(source_code=first, first_token=ids[second])
    if model_type in ("t5", "mt5", "umt5"):
        # MADLAD-400 is a T5 model that is told only the target, by a token such as <2en>.
        if codes := list(_tokens(tokenizer, r"▁?<2([a-z]{2,3}(?:_[A-Z][A-Za-z]{1,3})?)>")):
            return Direction(f"<2{require_codes(label, source, target, codes, codes)[1]}> ")
        _require_letters(label, tokenizer, source, target)
        prefix = f"translate {language_name(source)} to {language_name(target)}: "
        return Direction(prefix, notice=_unlisted(label, source, target))
    raise SetupError(
        f"{label} is a model of type {model_type}. seq2seq: runs Marian, NLLB, M2M100 and T5 models; "
        "for a chat model, write local: instead."
    )


def unknown_share(tokenizer: Any, text: str) -> float:
    """The share of the text's letters that the model has no token for."""
    letters = [character for character in text if character.isalpha()]
    unknown = {
        letter
        for letter in set(letters)
        if tokenizer.unk_token_id in tokenizer(letter, add_special_tokens=False)["input_ids"]
    }
    return sum(letter in unknown for letter in letters) / max(len(letters), 1)


def _marian(label: str, tokenizer: Any, source: str, target: str) -> Direction:
    reads = _single_languages(tokenizer.source_lang)
    tokens = _tokens(tokenizer, r">>(\w+)<<")
    writes = list(tokens) or _single_languages(tokenizer.target_lang)
    first = find_code(source, reads or [language_of(source), "zh-Hant"])
    second = find_code(target, writes or [language_of(target), "zh-Hant"])
    if first is None or second is None:
        hint = (
            f"It translates {tokenizer.source_lang} to {tokenizer.target_lang}. For one model a pair, "
            "put {source} and {target} in the name, as in seq2seq:Helsinki-NLP/opus-mt-{source}-{target}."
        )
        codes = (reads or [language_of(source)]) if first is None else (writes or [language_of(target)])
        raise unsupported(label, source, target, codes, hint)
    # The tokenizer takes a leading >>…<< for a language token, even in the user's text, unless a space comes first.
    prefix = f">>{second}<< " if tokens else " "
    return Direction(prefix, notice="" if reads and writes else _unlisted(label, source, target))


def _single_languages(declared: str | None) -> list[str]:
    """The languages that a Marian model names; none where it names a group, such as `mul` or `ROMANCE`."""
    codes = (declared or "").split("+")
    named = [str(code) for code in Locale("en").languages if code != "mul"]
    if not all(code.islower() and find_code(code, named) for code in codes):
        return []
    return [*codes, "zh-Hant"] if find_code("zh", codes) else codes


def _require_letters(label: str, tokenizer: Any, source: str, target: str) -> None:
    locale = target if is_english(source) else source
    try:
        own_name = Locale.parse(locale, sep="-").get_language_name() or ""
    except (UnknownLocaleError, ValueError):
        return
    if unknown_share(tokenizer, own_name) > 0.5:
        raise unsupported(label, source, target, hint=f"Its vocabulary lacks the script of {language_name(locale)}.")


def _tokens(tokenizer: Any, pattern: str) -> dict[str, int]:
    matches = re.compile(pattern).fullmatch
    return {match[1]: number for token, number in tokenizer.get_vocab().items() if (match := matches(token))}


def _unlisted(label: str, source: str, target: str) -> str:
    return f"{label} does not list its languages. Read some of its {source} to {target} translations with `pivot show`."
