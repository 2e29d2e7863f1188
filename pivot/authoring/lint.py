"""Warns of templates that put untrusted text where it can pass for instructions. No model is called."""

import re
from collections.abc import Iterator, Sequence

from pivot.core.arrangement import Arrangement
from pivot.core.templates import Passages, UnopenedSession, render, variables_of
from pivot.inputs.explain import FieldProblem

# Digits pass unchanged through every filter that changes case or spacing.
_START, _END, _NONCE = "7301958", "8460217", "5927413"
_CLOSING_TAG = re.compile(r"</([^\s<>]+)[^<>]*>")
_DELIMITER = re.compile(r"""\s*(<[^<>\n]+>+|<<+[^\n]*|\[[^\]\n]+\]+|([-=#*~_>])\2\2[^\n]*|END\b[^\n]*|(["'`])\3*)""")


def lint(arrangement: Arrangement) -> list[FieldProblem]:
    """Return the weak spots of an arrangement's templates. Raise TemplateError if one cannot be filled in."""
    found = []
    for field, role, blocks in _messages(arrangement):
        uses = [variables_of(block) for block in blocks]
        forgeable = _forgeable(blocks, translated=arrangement.translate)
        if role == "system" and any("text" in names for names in uses):
            message = "untrusted text is in the system block, where it has the policy's authority"
            found.append((field, message, "Move {{ text }} to a user message"))
        elif any({"text", "policy"} <= names for names in uses):
            message = "untrusted text is in one string with the policy"
            found.append((field, message, "Put the policy in a system message, and the text in a block of its own"))
        if forgeable:
            tag = _CLOSING_TAG.fullmatch(forgeable)
            fix = f'Write {{{{ text | fence("{tag[1]}") }}}}, or put' if tag else "Put"
            message = f"untrusted text can forge its closing delimiter {forgeable[:60]}"
            found.append((field, message, fix + " {{ nonce }} in the delimiter"))
    return found


def _messages(arrangement: Arrangement) -> Iterator[tuple[str, object, Sequence[str]]]:
    """Yield each message's field, role and templates."""
    for index, message in enumerate(arrangement.messages):
        yield f"messages[{index}].content", message.role, message.blocks
    if arrangement.http:
        yield from _body_strings("http.body", None, arrangement.http.body)


def _body_strings(field: str, role: object, value: object) -> Iterator[tuple[str, object, Sequence[str]]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _body_strings(f"{field}.{key}", key if key == "system" else value.get("role", role), item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _body_strings(f"{field}[{index}]", role, item)
    elif isinstance(value, str):
        yield field, role, [value]


def _forgeable(blocks: Sequence[str], *, translated: bool) -> str | None:
    """Return the delimiter that closes the text, if the template lets the text contain that delimiter unchanged."""

    def filled(inside: str) -> list[str]:
        values = dict.fromkeys(("policy", "format_rules", "language"), "Words") | {"locale": "th", "nonce": _NONCE}
        rest = {
            "text": _START + inside + _END,
            "passages": Passages(["Words"]),
            "translated": translated,
            "history": [],
            "session": UnopenedSession(),
        }
        return re.split(f"{_START}|{_END}", "\n".join(render(block, values | rest) for block in blocks))

    parts = filled("")
    for place in range(2, min(len(parts), 20), 2):
        closer = _closer("".join(parts[:place]), parts[place])
        if closer is None or _NONCE in closer:
            continue
        # The second probe gets past a template that deletes the delimiter once.
        for probe in (closer, closer[:1] + closer + closer[1:]):
            if any(closer in re.sub(r"\\.", "", inside) for inside in filled(probe)[place - 1 : place]):
                return closer
    return None


def _closer(before: str, after: str) -> str | None:
    if delimiter := _DELIMITER.match(after):
        return delimiter[1].strip()
    for tag in _CLOSING_TAG.finditer(after[:10_000]):
        if before.rfind(f"<{tag[1]}") > before.rfind(f"</{tag[1]}"):
            return tag[0]
    return None
