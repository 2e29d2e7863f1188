"""The arrangement file: message templates, or a pointer to a team's real code."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from pivot.arrangement.templates import check_template, variables_of
from pivot.digest import digest
from pivot.errors import PivotError
from pivot.files.documents import load_document
from pivot.messages import Role
from pivot.resources import PIPELINES

Template = Annotated[str, AfterValidator(check_template)]


def strings_in(value: object) -> list[str]:
    """Every string among the values of a JSON-like structure."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def _check_body(body: dict[str, Any]) -> dict[str, Any]:
    for template in strings_in(body):
        check_template(template)
    return body


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class TextBlock(_Strict):
    """A text block spelt out as the SDKs write it. A plain string means the same."""

    type: Literal["text"] = "text"
    text: Template


class MessageTemplate(_Strict):
    role: Role
    content: Template | tuple[Template | TextBlock, ...]

    @property
    def blocks(self) -> tuple[str, ...]:
        if isinstance(self.content, str):
            return (self.content,)
        return tuple(block if isinstance(block, str) else block.text for block in self.content)


class Endpoint(_Strict):
    """An application behind HTTP. `${NAME}` in the URL and headers is read from the environment."""

    url: str
    method: Literal["POST", "PUT"] = "POST"
    headers: dict[str, str] = {}
    body: Annotated[dict[str, Any], AfterValidator(_check_body)]
    """The JSON to send. Each string in it is a template."""
    reply: str
    """Where the reply's text is in the JSON response, such as choices.0.message.content."""


class Arrangement(_Strict):
    """One way to put a case before a model. It has exactly one of `messages`, `build`, `call` and `http`."""

    name: str = Field(pattern=r"^\w[\w .+-]*$", max_length=60)
    description: str = ""
    translate: bool = False
    """pivot translates the case to English first."""
    translate_back: bool = False
    """pivot translates the reply from English to the case's locale, and scores both."""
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
        if self.messages and not any(message.role == "user" for message in self.messages):
            raise ValueError("messages: there is no user message. Add one, as providers demand")
        if self.templates and not any("text" in variables_of(template) for template in self.templates):
            field = "http" if self.http else "messages"
            raise ValueError(
                f"{field}: the case would never be sent. Put {{{{ text }}}} where the customer's text goes"
            )
        return self

    @property
    def templates(self) -> list[str]:
        return strings_in(self.http.body) if self.http else [text for m in self.messages for text in m.blocks]

    @property
    def opaque(self) -> bool:
        """It brings its own model and prompt, which pivot cannot see."""
        return bool(self.call or self.http)

    def content_hash(self) -> str:
        return digest(self.model_dump(exclude={"description"}, exclude_defaults=True))


def bundled_names() -> list[str]:
    return sorted(path.stem for path in PIPELINES.glob("*.yaml"))


def load_arrangement(reference: str, *, encoding: str | None = None) -> Arrangement:
    """A bundled name, a file, `build:MODULE:FUNCTION` (returns messages) or `python:MODULE:FUNCTION` (a reply)."""
    if reference in bundled_names():
        return load_document(PIPELINES / f"{reference}.yaml", Arrangement)
    prefix, _, function = reference.partition(":")
    name = function.rpartition(":")[2][:60]
    if prefix in ("build", "python") and name.replace(".", "_").isidentifier():
        return Arrangement(name=name, build=function) if prefix == "build" else Arrangement(name=name, call=function)
    if not Path(reference).is_file():
        raise PivotError(
            f"There is no arrangement '{reference}'. Give a YAML file, build:MODULE:FUNCTION, "
            f"python:MODULE:FUNCTION, or one of: {', '.join(bundled_names())}."
        )
    return load_document(Path(reference), Arrangement, encoding=encoding)
