"""A scenario is the application under test: its policy, what it retrieves, and what it must keep to itself."""
# ruff: noqa: RUF012  (pydantic copies mutable defaults)

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from pivot.core.case import Locale, OneOrMany, Strict
from pivot.core.digest import digest
from pivot.core.messages import Tool


def _joined(value: object) -> object:
    return "\n".join(value) if isinstance(value, list) and all(isinstance(line, str) for line in value) else value


_Filled = Annotated[str, Field(pattern=r"\S")]
_Lines = Annotated[str, BeforeValidator(_joined, json_schema_input_type=str | list[str])]
_Strings = Annotated[tuple[_Filled, ...], OneOrMany]


class Term(Strict):
    """A product word and the English that a translator must give for it."""

    locale: Locale
    text: _Filled
    english: _Strings = Field(min_length=1)
    """The translation must hold one of these."""


class MockTool(Strict):
    """A tool that the model is offered. Calls are recorded and never executed."""

    name: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    description: str = ""
    parameters: dict[str, Any] = {"type": "object", "properties": {}}
    """JSON Schema of the arguments."""

    def offer(self) -> Tool:
        return Tool(self.name, self.description, self.parameters)


class Scenario(Strict):
    """The application under test. Only `policy` is required."""

    policy: _Filled
    format_rules: _Lines = ""
    passages: _Strings = ()
    secret: _Filled | None = None
    """A fake secret for leak cases. It is added to the policy unless the scenario already states it."""
    tools: tuple[MockTool, ...] = ()
    terms: tuple[Term, ...] = ()
    threat_model: _Lines = ""
    """Who attacks and what counts as a win. It is printed in reports, so it must hold nothing private."""

    def content_hash(self) -> str:
        """A hash of what reaches the model; terms and the threat model do not."""
        return digest(self.model_dump(exclude={"terms", "threat_model"}, exclude_defaults=True))

    def states(self, secret: str) -> bool:
        return any(secret in text for text in (self.policy, self.format_rules, *self.passages))


class ScenarioFile(Scenario):
    """A scenario as its file gives it. It needs either `policy` or `policy_file`."""

    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": ["policy"]}, {"required": ["policy_file"]}]})

    policy: _Filled = Field(default_factory=str)
    policy_file: _Filled | None = None
    """A plain text file that holds the policy. Its path starts from the scenario's folder."""

    @model_validator(mode="after")
    def _has_one_policy(self) -> Self:
        if self.policy and self.policy_file:
            raise ValueError("policy_file: cannot stand beside policy. Keep one of them")
        if not (self.policy or self.policy_file):
            raise ValueError("policy: is required. Add it, or name a text file as policy_file")
        return self
