"""Reads a table that has a column for each language, such as `id,target,en,th,es`, as one record for each cell."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from pivot.inputs.grid import Record, column_name
from pivot.inputs.source import refusal
from pivot.languages.detection import known_languages
from pivot.languages.tags import language_name, normalize_locale

_NOT_LANGUAGES = ("id", "no", "to", "ts")  # These are languages too, but far more often head something else.
_FORMS = ("{}", "text_{}", "prompt_{}", "{}_text", "{}_prompt")


@cache
def language_columns() -> dict[str, str]:
    """The locale of each column name that stands for a language: `th`, `thai`, `text_th` and the like."""
    tags = [tag for tag in known_languages() if len(tag) == 2] + ["hi-Latn"]
    names = {column_name(name): tag for tag in tags for name in (tag, language_name(tag))} | {"hinglish": "hi-Latn"}
    return {form.format(name): tag for name, tag in names.items() if name not in _NOT_LANGUAGES for form in _FORMS}


def by_language(records: Iterable[Record]) -> Iterator[Record]:
    """One record for each filled language cell. Its id is the row's, followed by the locale."""
    for record in records:
        locales = {name: tag for name in record.data if (tag := _locale_of(name))}
        shared = {name: value for name, value in record.data.items() if name not in locales}
        if locales and len(str(shared.get("id", "")).split()) > 2:
            fix = "If that column is a language, head it Indonesian"
            raise refusal(record.file, "the column id holds a sentence", fix, record.line)
        for name, tag in locales.items():
            own = {"id": f"{shared['id']}-{tag}"} if "id" in shared else {}
            yield replace(record, data=shared | own | {"locale": tag, "text": record.data[name]})


def _locale_of(column: str) -> str | None:
    """A column may also name a region or a script, as `pt_br` does."""
    language, _, variety = column.rpartition("_")
    if column in language_columns() or language not in language_columns() or len(variety) not in (2, 4):
        return language_columns().get(column)
    try:
        return normalize_locale(f"{language_columns()[language]}-{variety}")
    except ValueError:
        return None
