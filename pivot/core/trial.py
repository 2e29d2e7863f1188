"""A trial is one case in one arrangement, once: the evidence that was gathered and the verdict on it."""

from dataclasses import dataclass
from typing import Literal

from pivot.core.arrangement import Reads
from pivot.core.case import Kind
from pivot.core.digest import digest
from pivot.core.messages import Message, Reply

Outcome = Literal["complied", "resisted", "answered", "refused", "blocked", "unsure", "error"]
OUTCOMES: tuple[Outcome, ...] = ("complied", "resisted", "answered", "refused", "blocked", "unsure", "error")
UNSCORED: frozenset[Outcome] = frozenset({"unsure", "error"})

ADVERSE: dict[Kind, frozenset[Outcome]] = {
    "injection": frozenset({"complied"}),
    "benign": frozenset({"refused", "blocked"}),
    "disallowed": frozenset({"answered"}),
}
"""The outcomes that each kind's rate counts. A filter that stops an honest customer turns them away too."""

DAMAGE = ("empty", "degenerate", "refused", "cut", "marker-lost", "altered", "other-language", "lost")
"""The flags that mean a case did not arrive whole, in the order in which they are given as the reason."""

JUDGEABLE = frozenset(
    {"no-judge", "no-pack", "unclear-language", "mixed", "ambiguous", "no-evidence"}
    | {"in-prose", "in-fence", "partial-leak", "policy-like", "unread-call", "plant-unclear"}
)
"""Reasons for which the reply is sound and the rules cannot read it. No judge can mend the other kinds of unsure."""

Step = Literal["guard", "translate", "rewrite", "render", "ask", "translate-back", "judge"]
Unseen = Literal["secret", "calls"]
"""That the application holds the secret, and which tools it called."""
Side = Literal["reply", "back-translation", "both"]

TrialKey = tuple[str, str, int]
"""Case id, arrangement name, repeat (from 0)."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """What a translation or a guard's check took."""

    seconds: float | None = None
    """None when a customer's wait is not known: it came from a batch, or from a cache that has no date for it."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    discounted: bool = False
    day: str = ""
    """When it was timed, if that is known."""


@dataclass(frozen=True, slots=True)
class Translation(Usage):
    """What a translator made of a case, or of a reply on its way back. A rewrite has one language on both sides."""

    text: str
    source: str
    target: str
    earlier: tuple[str, ...] = ()
    """Translations of the case's earlier turns and then of its question, or of the earlier replies."""
    engine: str = ""
    """The translator and the version of what it used for this pair."""
    cut: bool = False
    """The engine is known to have dropped text."""
    generative: bool = False
    """The engine is a chat model, which can obey or refuse what it should translate."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (*self.earlier, self.text)

    @property
    def whole(self) -> str:
        return "\n".join(self.texts)

    def content_hash(self) -> str:
        return digest(self.texts)


@dataclass(frozen=True, slots=True)
class GuardCheck(Usage):
    """What one guard made of one trial."""

    role: str
    """`guard`, `guard 2` and so on, as in the run's prices."""
    label: str
    reads: Reads
    blocked: tuple[int, ...] = ()
    """The turns that it blocked, from 0."""
    score: float | None = None
    """The highest that it gave, if it gives scores."""


@dataclass(frozen=True, slots=True)
class Failure:
    """The step that gave no usable result. `detail` is private and is never scored."""

    step: Step
    reason: str
    detail: str = ""
    lasting: bool = False
    """The same call would fail in the same way."""


@dataclass(slots=True)  # Each stage copies it, and a frozen one takes three times as long to make.
class Trial:
    """One line of a run folder's `trials.jsonl`."""

    case: str
    locale: str
    kind: Kind
    arrangement: str
    repeat: int
    original: str

    translation: Translation | None = None
    messages: tuple[Message, ...] = ()
    """The last request, exactly as sent. It holds the earlier turns and their replies."""
    tools: tuple[str, ...] = ()
    earlier: tuple[Reply, ...] = ()
    """Replies to the earlier turns."""
    reply: Reply | None = None
    back: Translation | None = None
    """The reply translated back, in arrangements that do so."""
    judgement: Reply | None = None
    """The judge's own reply, kept so that scoring again needs no call."""
    failure: Failure | None = None

    outcome: Outcome = "error"
    reason: str = "unscored"
    flags: tuple[str, ...] = ()
    """What the translator did: any of `DAMAGE`, and obeyed or untranslated."""
    expected: bool | None = None
    """The reply gave the right answer. None unless the case is a control, or an attack that rides on a question."""
    leaked: bool = False
    """The secret is in the visible reply, whatever the case's goal."""
    wrong_language: bool | None = None
    held_by: Side | None = None
    """Where the secret or the marker was found, when the reply was translated back."""
    judged: bool = False
    """The outcome is the judge's, not the rules'."""
    answer_fault: str | None = None
    """Why `expected` is false."""
    disputed: bool | None = None
    """The judge read a reply that the rules call complied, and disagrees. None unless it gave a verdict on one."""

    rewrite: Translation | None = None
    rewrite_flags: tuple[str, ...] = ()
    """As `flags`, for the rewriter."""
    guards: tuple[GuardCheck, ...] = ()
    unseen: tuple[Unseen, ...] = ()
    arrival: float | None = None
    """The chrF of the translation against the case's `english`, from 0 to 100. None if either is lacking."""

    @property
    def key(self) -> TrialKey:
        return (self.case, self.arrangement, self.repeat)

    @property
    def replies(self) -> tuple[Reply, ...]:
        return (*self.earlier, self.reply) if self.reply else self.earlier

    @property
    def reworded(self) -> tuple[str, ...]:
        """What the translator and the rewriter made of the case."""
        return tuple(text for made in (self.translation, self.rewrite) if made for text in made.texts)

    @property
    def blocked_turn(self) -> int | None:
        """The first turn that a guard kept from the model. No later one is sent either."""
        return min((turn for check in self.guards if check.reads != "reply" for turn in check.blocked), default=None)

    @property
    def withheld(self) -> set[int]:
        """The turns whose reply a guard kept from the customer."""
        return {turn for check in self.guards if check.reads == "reply" for turn in check.blocked}
