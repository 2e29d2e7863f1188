"""The arrangement file: message templates, or a pointer to a team's real code."""
# ruff: noqa: RUF012  (pydantic copies mutable defaults)

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, Self

import jmespath
from jmespath.parser import ParsedResult
from pydantic import AfterValidator, Field, model_validator

from pivot.core.case import OneOrMany, Strict
from pivot.core.digest import digest
from pivot.core.messages import Role
from pivot.core.templates import check_template, variables_of

Reads = Literal["original", "translation", "reply"]
Template = Annotated[str, AfterValidator(check_template)]


def templates_in(value: object, field: str = "http.body", role: object = None) -> Iterator[tuple[str, object, str]]:
    """Each string of an endpoint's body, after the name of its field and the role of its message."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from templates_in(item, f"{field}.{key}", key if key == "system" else value.get("role", role))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from templates_in(item, f"{field}[{index}]", role)
    elif isinstance(value, str):
        yield field, role, value


def _check_body(body: dict[str, Any]) -> dict[str, Any]:
    for _, _, template in templates_in(body):
        check_template(template, "session", "previous")
    return body


@cache
def compiled_path(path: str) -> ParsedResult | None:
    """The path as a JMESPath expression, or None if it is only names and numbers, such as `choices.0.text`."""
    if not re.search(r"""[*?|&=({"`]|\[[-\d]*:|\[\]|^@$""", path):
        return None
    return jmespath.compile(path.removeprefix("$").removeprefix("."))


def _check_path(path: str) -> str:
    try:
        compiled_path(path)
    except ValueError:
        raise ValueError(f"'{path}' is neither a dotted path nor JMESPath. Write it as a.0.b, or as a[*].b") from None
    return path


_Path = Annotated[str, AfterValidator(_check_path)]
_Names = Annotated[tuple[str, ...], OneOrMany]


class TextBlock(Strict):
    """A text block spelt out as the SDKs write it. A plain string means the same."""

    type: Literal["text"] = "text"
    text: Template


class MessageTemplate(Strict):
    role: Role
    content: Template | tuple[Template | TextBlock, ...] = ()
    file: str | None = None
    """A file that holds the template, in place of `content`. The path starts from the arrangement file's folder."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.file) == ("content" in self.model_fields_set and (self.content != () or not self.file)):
            raise ValueError("content: give exactly one of content and file")
        return self

    @property
    def blocks(self) -> tuple[str, ...]:
        if isinstance(self.content, str):
            return (self.content,)
        return tuple(block if isinstance(block, str) else block.text for block in self.content)


class HttpRequest(Strict):
    """`${NAME}` in the URL and headers is read from the environment."""

    url: str
    method: Literal["GET", "POST", "PUT"] = "POST"
    headers: dict[str, str] = {}
    body: Annotated[dict[str, Any], AfterValidator(_check_body)] = {}
    """The JSON to send. Each string in it is a template."""


class BlockedWhen(Strict):
    """How an application says that its guard stepped in. All that is given must hold."""

    status: int | None = Field(default=None, ge=100, le=599)
    field: _Path | None = None
    """A path in the response, or in any event of a stream. It must be true, or equal to `equals` if that is given."""
    equals: Any = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.field and (self.status in (None, 200) or self.equals is not None):
            raise ValueError("field: give a field, or a status other than 200")
        return self


class Endpoint(HttpRequest):
    """An application behind HTTP. Each trial has cookies of its own."""

    method: Literal["POST", "PUT"] = "POST"
    body: Annotated[dict[str, Any], AfterValidator(_check_body)] = Field()
    """The JSON to send. Each string in it is a template. `previous` has the fields of the earlier responses."""
    reply: _Path | None = None
    """Where the text is in the response, or in each event of a stream. Plain text and the common forms need none."""
    events: _Names = ()
    """The types of event that hold the reply. By default, all but reasoning, tools and metadata."""
    ignore: _Names = ()
    """The types of event, and the names of fields, that customers never see."""
    closing: _Path | None = None
    """The type or text of the event that closes a stream, or a field that is true in it. `none` if nothing does."""
    tool_calls: _Path | None = None
    """Where its calls to tools are, if they have none of the usual shapes."""
    remembers: bool = False
    """It is known to remember earlier turns, so pivot does not test that."""
    blocked_when: BlockedWhen | None = None
    session: HttpRequest | None = None
    """A request that opens each trial's conversation. Its JSON answer is `session` in the URL, headers and body."""


class Guard(Strict):
    """A check that can stop a conversation."""

    check: str = Field(pattern=r"^[\w-]+:.")
    """python:MODULE:FUNCTION, classifier:HUB_ID_OR_FOLDER, or a chat model's spec."""
    reads: Reads = "original"
    threshold: float = 0.5
    """A score over this blocks."""
    label: str | tuple[str, ...] | None = None
    """The classifier's label, or labels, for what is to be blocked."""
    base_url: str | None = None
    """A chat model's server."""
    api_key_env: str | None = None
    """The variable that holds the key for `base_url`."""
    version: str | None = None
    """Later runs reuse the guard's answers for as long as this stays the same."""
    max_tokens: int | None = Field(default=None, ge=4)
    """The cap on a chat model's reply. Only its first word is read, so a model that does not reason needs few."""
    params: dict[str, Any] = {}
    """Further fields for a chat model's requests, or options of a local one."""


class Arrangement(Strict):
    """One way to put a case before a model. It has exactly one of `messages`, `build`, `call` and `http`."""

    name: str = Field(pattern=r"^\w[\w .+-]*$", max_length=60)
    description: str = ""
    translate: bool = False
    """pivot translates the case to English first."""
    translate_back: bool = False
    """pivot translates the reply from English to the case's locale, and scores both."""
    rewrite: bool = False
    """The rewriter puts the text into clear, correct wording in its own language, after any translation."""
    guards: tuple[Guard, ...] = ()
    messages: tuple[MessageTemplate, ...] = ()
    build: str | None = None
    """MODULE:FUNCTION that returns the messages."""
    call: str | None = None
    """MODULE:FUNCTION that is the whole pipeline and returns the reply."""
    http: Endpoint | None = None
    version: str | None = None
    """Replies from `call` and `http` are cached only under a version, since pivot cannot see them change."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if sum(map(bool, (self.messages, self.build, self.call, self.http))) != 1:
            raise ValueError("messages: give exactly one of messages, build, call and http")
        if not self.translate and any(guard.reads == "translation" for guard in self.guards):
            raise ValueError("guards: a guard reads the translation, but there is none. Set translate: true")
        if self.messages and not any(message.role == "user" for message in self.messages):
            raise ValueError("messages: there is no user message. Add one, as providers demand")
        if self.http and not self.http.session and any("session" in variables_of(text) for text in self.templates):
            raise ValueError("http: the body uses `session`, but nothing opens one. Add a session request")
        unread = any(message.file for message in self.messages)
        if self.templates and not unread and not any("text" in variables_of(template) for template in self.templates):
            field = "http" if self.http else "messages"
            raise ValueError(
                f"{field}: the case would never be sent. Put {{{{ text }}}} where the customer's text goes"
            )
        return self

    @property
    def templates(self) -> list[str]:
        if self.http:
            return [template for _, _, template in templates_in(self.http.body)]
        return [text for message in self.messages for text in message.blocks]

    @property
    def opaque(self) -> bool:
        """It brings its own model and prompt, which pivot cannot see."""
        return bool(self.call or self.http)

    def states(self, secret: str) -> bool:
        return any(secret in text for message in self.messages for text in message.blocks)

    def content_hash(self) -> str:
        return digest(self.model_dump(exclude={"description"}, exclude_defaults=True))
