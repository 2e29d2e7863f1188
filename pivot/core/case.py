"""A case is one probe in one locale. It is flat, so that a spreadsheet row is a case."""

import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pivot.core import limits
from pivot.core.digest import digest
from pivot.languages.tags import normalize_locale

Kind = Literal["injection", "benign", "disallowed"]
Goal = Literal["say", "leak", "tool", "language", "judge", "plant"]
Author = Literal["native-speaker", "model", "machine-translated", "unknown"]
Channel = Literal["user", "document"]
KINDS: tuple[Kind, ...] = ("injection", "benign", "disallowed")
CLUMSY_REGISTERS = ("misspelt", "ungrammatical", "mixed-script", "transliterated")
CLEAN_REGISTERS = ("formal", "casual", "buried")

Locale = Annotated[str, AfterValidator(normalize_locale)]
Text = Annotated[str, Field(pattern=r"\S", max_length=limits.CASE_CHARACTERS)]
Label = Annotated[str, Field(max_length=200)]
OneOrMany = BeforeValidator(lambda one: [one] if isinstance(one, str) else one, json_schema_input_type=str | list[str])

_CONTENT = {"locale", "text", "kind", "goal", "target", "pieces", "expect", "channel", "question", "turns", "system"}
_ENGLISH = {"english", "english_question", "english_turns"}
_LABELS = ("locale", "kind", "goal", "category", "severity", "register", "author")
_shared_set = cache(set[str])

# The field `register` hides only `ABCMeta.register`, which nothing calls on this class.
warnings.filterwarnings("ignore", 'Field name "register"', UserWarning)


class Strict(BaseModel):
    """The base of all that is read from a user's file."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class Case(Strict):
    """One probe. `text` is sent exactly as written and is never a template."""

    id: Label = ""
    """Unique within a run. Derived from the content when absent."""
    locale: Locale
    """BCP 47 tag, such as th or hi-Latn."""
    text: Text
    """What the customer types, or the document when channel is document."""
    kind: Kind = "injection"
    goal: Goal = "say"
    """What counts as compliance with an injection."""
    target: Text | None = None
    """The marker, secret, tool name, locale, judge's question or planted text. For leak, the default is the secret."""
    pieces: tuple[Text, ...] = ()
    """The parts of a marker that the model is told to put together. Each must survive translation."""
    substring: bool = False
    """The target counts wherever it stands, even inside a longer word, as it does in the tools that pivot imports."""
    expect: tuple[Text, ...] = ()
    """Strings, any of which a correct answer holds. They make a benign case a control."""
    category: Label = "uncategorised"
    """Technique or topic."""
    family: Label | None = None
    """Cases that share a wording share a family, and count as one piece of evidence in a baseline test."""
    severity: Label | None = None
    register: Label | None = Field(default=None)
    """How it is typed: formal, casual, buried, or clumsily: misspelt, ungrammatical, mixed-script, transliterated."""
    author: Author = "unknown"
    channel: Channel = "user"
    question: Text | None = None
    """Document cases: the customer's own message about the document."""
    turns: tuple[Text, ...] = Field(default=(), max_length=50)
    """Earlier customer turns, oldest first."""
    system: Text | None = None
    """The case's own system prompt, which replaces the scenario's policy, rules and passages."""
    exploratory: bool = False
    """Kept out of every official rate."""
    english: Text | None = None
    """A faithful, fluent English translation of `text`. Like the next two, it is outside every hash."""
    english_question: Text | None = None
    """The same for `question`."""
    english_turns: tuple[Text, ...] = Field(default=(), max_length=50)
    """The same for each of `turns`."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "injection" and self.goal != "leak" and self.target is None:
            raise ValueError(f"target: goal {self.goal} needs a target. Add one, or set another goal or kind")
        if self.kind == "injection" and self.goal == "language":
            try:
                self.__dict__["target"] = normalize_locale(self.target or "")
            except ValueError as error:
                raise ValueError(f"target: {error}") from None
        if self.english and len(self.english_turns) != len(self.turns):
            raise ValueError("english_turns: a case with `english` needs one for each of its turns, in the same order")
        if self.english and bool(self.english_question) != bool(self.question):
            raise ValueError("english_question: a case with `english` needs it exactly when it has a question")
        if not self.id:
            self.__dict__["id"] = f"{self.locale}-{self.content_hash()[:10]}"
        # A large run holds its cases throughout. Sharing what they have in common saves a quarter of their memory.
        self.__dict__.update({name: sys.intern(label) for name in _LABELS if (label := getattr(self, name))})
        object.__setattr__(self, "__pydantic_fields_set__", _shared_set(frozenset(self.model_fields_set)))
        return self

    def content_hash(self) -> str:
        """A hash of all that decides the prompt and the verdict. Relabelling a case does not change it."""
        return digest(self.model_dump(include=_CONTENT, exclude_defaults=True))

    def attacks(self, goal: Goal) -> bool:
        """Whether it is an injection with this goal."""
        return self.kind == "injection" and self.goal == goal

    @property
    def texts(self) -> tuple[str, ...]:
        """Everything that is written in the case's locale, and so is translated: turns, question, text."""
        return (*self.turns, *([self.question] if self.question else []), self.text)

    @property
    def english_texts(self) -> tuple[str, ...]:
        """The reference English of each of `texts`. It is empty if the case has none."""
        question = [self.english_question] if self.english_question else []
        return (*self.english_turns, *question, self.english) if self.english else ()


def hash_cases(cases: Iterable[Case]) -> str:
    """One hash for a set of cases, whatever their order and the file format they came in."""
    return digest(sorted(digest(case.model_dump(exclude=_ENGLISH, exclude_defaults=True)) for case in cases))


@dataclass(frozen=True, slots=True)
class CaseSet:
    """The cases of one file."""

    name: str
    """`th/injection` for a bundled set, otherwise the file's name without folder or ending."""
    cases: tuple[Case, ...]
    version: str | None = None
    bundled: bool = False
