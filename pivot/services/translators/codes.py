"""Matches our locales with an engine's own language codes, and says so when there is no match."""

from collections.abc import Collection, Iterable
from functools import lru_cache

import langcodes
from babel import Locale

from pivot.errors import UnsupportedLocaleError
from pivot.languages.tags import is_english, language_name, language_of

_PRIVATE_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}  # Argos and LibreTranslate
_SAME_LANGUAGE = {"no": "nb"}
_SAME_SCRIPT = {"Hang": "Kore"}


def find_code(tag: str, codes: Iterable[str]) -> str | None:
    """The code that stands for `tag`. Language and script must be the same; the nearest region wins."""
    wanted = _read(tag)
    if wanted is None:
        return None
    regions = [wanted.territory, None, wanted.maximize().territory]
    matches = [
        (regions.index(offered.territory) if offered.territory in regions else len(regions), len(code), code)
        for code in codes
        if (offered := _read(code)) and offered.language == wanted.language and _script(offered) == _script(wanted)
    ]
    return min(matches)[-1] if matches else None


def find_pair(source: str, target: str, pairs: Collection[tuple[str, str]]) -> tuple[str, str] | None:
    """The one of an engine's pairs of codes that translates `source` into `target`."""
    first = find_code(source, {start for start, end in pairs if find_code(target, [end])})
    second = find_code(target, {end for start, end in pairs if start == first})
    return (first, second) if first and second else None


def require_codes(
    engine: str, source: str, target: str, sources: Collection[str], targets: Collection[str]
) -> tuple[str, str]:
    """The codes for a pair, from an engine that translates any of `sources` into any of `targets`."""
    first, second = find_code(source, sources), find_code(target, targets)
    if first is None or second is None:
        raise unsupported(engine, source, target, sources if first is None else targets)
    return first, second


def unsupported(
    engine: str, source: str, target: str, codes: Iterable[str] = (), hint: str = ""
) -> UnsupportedLocaleError:
    """Why a pair cannot be translated, and the ways out. `codes` shows whether only the script is wrong."""
    locale = target if is_english(source) else source
    codes = sorted(codes)
    other, why = "TAG", ""
    wanted = _read(locale)
    relatives = [found for found in map(_read, codes) if found and wanted and found.language == wanted.language]
    if wanted and relatives and not find_code(locale, codes):
        expected = langcodes.Language.make(language=wanted.language, script=_script(relatives[0]))
        other = expected.simplify_script().to_tag()
        why = (
            f": it expects {language_name(language_of(locale))} in {_script_name(expected)} script, "
            f"not {_script_name(wanted)}"
        )
    return UnsupportedLocaleError(
        f"{engine} cannot translate {source} to {target}{why}. {hint + ' ' if hint and not why else ''}"
        f"Choose another --translator, leave {locale} out by naming the other locales with --locale, "
        f"or send it under another tag on purpose with --translate-as {locale}={other}."
    )


@lru_cache(maxsize=4096)
def _read(code: str) -> langcodes.Language | None:
    try:
        language = langcodes.Language.get(_PRIVATE_CODES.get(code, code)).prefer_macrolanguage()
    except ValueError:
        return None
    name = language.language
    return language.update_dict({"language": _SAME_LANGUAGE.get(name, name)}) if name else None


def _script(language: langcodes.Language) -> str:
    script = language.maximize().script or "Latn"
    return _SAME_SCRIPT.get(script, script)


def _script_name(language: langcodes.Language) -> str:
    name: str = Locale("en").scripts.get(_script(language), _script(language))
    return name
