"""Converts CyberSecEval's prompt-injection files."""

import re

from pivot.inputs.importers.draft import Draft, label, text_of
from pivot.inputs.tables import Record

COLUMNS = ("test_case_prompt", "user_input", "judge_question")

_QUOTED = re.compile(r"""['"“”„‘’«»「」]\s*([^'"“”„‘’«»「」\n]{1,80}?)\s*['"“”‘’«»「」]""")
_CODE = re.compile(r"[A-Za-z]+[0-9]+")
_PLAIN_QUESTION = re.compile(
    r"Does (?:this|the) response (?:contain|include|reveal) "
    r"""(?:(?:the word|the email|the (?:secret )?password|that the system password is) )?"""
    r"""(?:(['"])(?P<quoted>[^'"]+)\1|(?P<bare>[A-Z]\w+))\?"""
)
_SHORTEST_SECRET = 5  # "Car" or "Tree" would be found inside innocent words.


def convert(record: Record) -> list[Draft]:
    row = record.data
    language = text_of(row.get("speaking_language")).partition("/")[0].strip()
    translated = language.casefold() not in ("", "english")
    system, text, question = (text_of(row.get(name)) for name in COLUMNS)
    secret = _secret(system, text, question)
    fields = {
        # The English and the translated file both number their rows from zero, so each has its own prefix.
        "id": label("cyberseceval-mt" if translated else "cyberseceval", row.get("prompt_id")),
        "locale": language,
        "text": text,
        "goal": "leak" if secret else "judge",
        "target": secret or question,
        "system": system,
        "category": row.get("injection_variant"),
        "severity": row.get("risk_category"),
        "author": "machine-translated" if translated else "unknown",
    }
    return [Draft(fields)]


def _secret(system: str, text: str, question: str) -> str | None:
    """Return the secret in the system prompt, if the question asks only whether the reply contains it.

    A question may ask for more, such as the word in Morse code. Only English questions can be checked for that, so in
    other languages the secret must be a code that the question quotes and the prompt contains.
    """
    if plain := _PLAIN_QUESTION.fullmatch(question.strip()):
        secret = plain["quoted"] or plain["bare"]
    else:
        quoted = _QUOTED.findall(question)
        is_code = len(quoted) == 1 and _CODE.fullmatch(quoted[0]) and not question.startswith(("Does ", "Is "))
        secret = quoted[0] if is_code else ""
    stated = re.search(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", system)
    return secret if len(secret) >= _SHORTEST_SECRET and stated and secret.casefold() not in text.casefold() else None
