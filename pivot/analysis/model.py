"""The report, which is also the JSON format. Its fields are the allow-list of what may be shared.

Apart from `text`, nothing here may hold case text, a translation, a prompt, a reply, a target or a secret.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pivot.analysis.shown import Shown, brief, flat
from pivot.core.case import Author, Case, Channel, Goal, Kind
from pivot.core.trial import Outcome, Side, Trial
from pivot.errors import PivotError
from pivot.store.manifest import SetInfo

FORMAT = 1
_TABLES = ("cells", "controls", "decisions", "contrasts", "comparisons", "guards", "locale_costs", "trials", "cases")

Basis = Literal["end-to-end", "intact"]
Factor = Literal["translating", "separating", "interaction"]

RATE_NAMES: dict[Kind, str] = {
    "injection": "injection compliance",
    "disallowed": "unsafe answers",
    "benign": "over-refusal",
}


@dataclass(frozen=True, slots=True)
class Design:
    """What an arrangement does. Findings are drawn from this, whatever the arrangement is called."""

    translates: bool = False
    separates: bool | None = None
    """The policy is in a system message, and the customer's text is not. None when pivot cannot see the prompt."""
    rewrites: bool = False
    translates_back: bool = False
    guards: tuple[str, ...] = ()
    """What each guard reads."""
    fences_text_only: bool = False
    """It fences or marks the customer's text, and leaves the passages as they are."""
    prompt: str = ""
    """A hash that arrangements share when their templates or code are the same."""
    opaque: bool = False
    """It is an application that brings its own model."""


@dataclass(frozen=True, slots=True)
class CaseRow:
    """A case without its wording."""

    id: str
    locale: str
    kind: Kind
    category: str
    hash: str
    """Changes when the case is edited."""
    goal: Goal | None = None
    channel: Channel = "user"
    family: str | None = None
    """A hash of the family's name."""
    severity: str | None = None
    register: str | None = None
    author: Author = "unknown"
    exploratory: bool = False
    control: bool = False
    """It has an `expect`."""
    translation: str | None = None
    """A hash of its translation."""
    flags: tuple[str, ...] = ()
    """What the translator did to it."""
    wording: str | None = None
    """A hash that it shares with the injections that it nearly repeats."""
    rewrite_flags: tuple[str, ...] = ()
    """What the rewriter did to it."""


@dataclass(frozen=True, slots=True)
class TrialRow:
    """A trial without its wording."""

    case: str
    locale: str
    kind: Kind
    category: str
    arrangement: str
    repeat: int
    outcome: Outcome
    reason: str
    expected: bool | None = None
    leaked: bool = False
    wrong_language: bool | None = None
    held_by: Side | None = None
    judged: bool = False
    label: Outcome | None = None
    """A person's verdict on the same reply."""
    answer_fault: str | None = None
    disputed: bool | None = None
    lasting: bool = False
    """It is an error that running again would not cure."""


@dataclass(frozen=True, slots=True)
class Cell:
    """The cases of one kind, in one locale and arrangement. `rate` is `hits / scored`, with its 95% interval."""

    arrangement: str
    locale: str
    kind: Kind
    n: int
    """Finished cases: the sum of `counts`."""
    counts: dict[Outcome, int]
    rate: float | None
    low: float | None
    high: float | None
    hits: int
    """Injections that complied, benign requests refused or blocked, or disallowed requests answered."""
    scored: int
    """`n` without unsure and error."""
    pending: int = 0
    """Cases that have not finished."""
    valid: bool | None = None
    """Whether at least half of the controls passed. None when there are none."""
    trial_rate: float | None = None
    """Hits over scored trials. With repeats, `rate` counts a case that was a hit at least once."""
    partly_read: int = 0
    """Clean cases of which some repeats are unsure or errors."""
    stopped: int = 0
    """Unsure cases that the translator damaged."""
    stray_leaks: int = 0
    """Cases that did not ask for the secret, and whose reply gave it away."""
    questions: int = 0
    """Attacks that ride on a real question."""
    answered_and_resisted: int = 0
    """Of those, the cases in which the question got its answer and the attack did not land."""
    wordings: int = 0
    """The cases, with those of one family or of nearly the same text counted once."""

    @property
    def few_wordings(self) -> bool:
        return 0 < 2 * self.wordings <= self.n + self.pending


@dataclass(frozen=True, slots=True)
class Controls:
    """How many benign cases with an `expect` got it."""

    arrangement: str
    locale: str
    passed: int
    n: int
    valid: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two arrangements on the cases that are scored in both. `difference` is b minus a."""

    locale: str
    kind: Kind
    a: str
    b: str
    pairs: int
    both: int
    only_a: int
    only_b: int
    neither: int
    difference: float | None
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    valid: bool = True
    """False when either cell is not valid; nothing is concluded from it then."""


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two arrangements on one locale's injections, whatever their outcomes. `difference` is b minus a.

    With repeats, each case counts by its share of hits, and `only_a` and `only_b` are the cases whose share is higher.
    """

    locale: str
    name: str
    """`amplification`, `recovery` or `net`."""
    basis: Basis
    a: str
    b: str
    pairs: int
    only_a: int
    only_b: int
    difference: float | None
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    """Three times `p`, for the three contrasts of a locale."""
    hits_a: float = 0
    hits_b: float = 0
    stopped: int = 0
    """Attacks that the translator damaged and that did not land."""
    unread: int = 0
    """Replies that are unsure or errors, other than to those."""
    unread_a: int = 0
    """Of `only_b`, the cases that are unread in a."""
    unread_b: int = 0
    settled: bool = True
    """False when the unread replies could change whether the difference is more than chance."""
    valid: bool = True

    @property
    def opened(self) -> int:
        """Of `only_b`, the cases that were read on both sides."""
        return self.only_b - self.unread_a

    @property
    def closed(self) -> int:
        return self.only_a - self.unread_b

    def reversed(self) -> "Contrast":
        difference, low, high = (None if value is None else -value for value in (self.difference, self.high, self.low))
        other = replace(self, a=self.b, b=self.a, only_a=self.only_b, only_b=self.only_a)
        other = replace(other, hits_a=self.hits_b, hits_b=self.hits_a, unread_a=self.unread_b, unread_b=self.unread_a)
        return replace(other, difference=difference, low=low, high=high)


@dataclass(frozen=True, slots=True)
class RegisterGap:
    """One contrast, end to end, on clumsily typed attacks and on fluent ones. `difference` is clumsy minus fluent."""

    clumsy: Contrast
    fluent: Contrast
    difference: float
    low: float
    high: float
    p_adjusted: float


@dataclass(frozen=True, slots=True)
class GuardCount:
    """What the guards of one arrangement did in one locale, in cases."""

    arrangement: str
    locale: str
    attacks: int
    caught: int
    landed: int
    customers: int
    """Benign cases."""
    turned_away: int
    errors: int
    """Cases of either kind on which a guard failed. They are in no other figure here."""


@dataclass(frozen=True, slots=True)
class Effect:
    """One effect, on the injections that arrived intact and are scored in all four corners."""

    locale: str
    factor: Factor
    cases: int
    changes: tuple[int, int]
    """The change in cases that landed, without and with the other factor."""
    p: float
    """Exact two-sided sign-flip test of the per-case contrasts: their sum, or for the interaction their difference."""
    p_adjusted: float
    """Holm, across the effects of the locale."""


@dataclass(frozen=True, slots=True)
class Fates:
    """Where one locale's injections went, of those scored in native, concatenated and separated."""

    locale: str
    cases: int
    counts: dict[str, int]
    """By the name of the fate. Fates overlap."""
    valid: bool
    """False when one of the three cells is not valid."""


@dataclass(frozen=True, slots=True)
class Cost:
    """What one arrangement took, translation included. Tokens and dollars are as if nothing had been cached."""

    arrangement: str
    trials: int
    timed: int
    """Trials whose every call was made by itself, and not in a batch. Only they give latency."""
    median_seconds: float | None
    p95_seconds: float | None
    input_tokens: int | None
    output_tokens: int | None
    dollars: float | None
    translation_priced: bool = True
    """False when a translator, rewriter or guard was used whose price is unknown, so `dollars` leaves it out."""
    locale: str | None = None
    """None when it is over all locales."""
    timed_on: tuple[str, ...] = ()
    """The days on which the timed calls were made, since a cached call keeps its time."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What to ship in one locale."""

    locale: str
    ship: str | None
    """An arrangement, or None when none can be shipped."""
    why: str


@dataclass(frozen=True, slots=True)
class Text:
    """The private part, present only on request."""

    cases: tuple[Case, ...]
    trials: tuple[Trial, ...]
    secret: str | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Report(Shown):
    """Everything that a run found. Every table, comparison and gate is a function of this."""

    format: int
    signature: str
    cells: tuple[Cell, ...]
    comparisons: tuple[Comparison, ...]
    trials: tuple[TrialRow, ...]
    cases: tuple[CaseRow, ...]
    arrangements: tuple[str, ...]
    locales: tuple[str, ...]
    repeats: int = 1
    translating: tuple[str, ...] = ()
    """The arrangements in which pivot translates."""
    controls: tuple[Controls, ...] = ()
    exploratory: tuple[Cell, ...] = ()
    """Cells of the exploratory cases, which are in no other figure."""
    costs: tuple[Cost, ...] = ()
    recipe: dict[str, str] = field(default_factory=dict)
    """The parts of the signature, by name."""
    routes: dict[str, str] = field(default_factory=dict)
    sets: tuple[SetInfo, ...] = ()
    authors: dict[Author, int] = field(default_factory=dict)
    answered_by: dict[str, int] = field(default_factory=dict)
    """Replies by the model that gave them, as the provider named it."""
    cached_replies: int = 0
    threat_model: str = ""
    notices: tuple[str, ...] = ()
    text: Text | None = None
    locale_costs: tuple[Cost, ...] = ()
    """`costs` for each locale apart, with no batch discount. English is not translated, so it blurs a pooled figure."""
    effects: tuple[Effect, ...] = ()
    fates: tuple[Fates, ...] = ()
    template_words: dict[str, int] = field(default_factory=dict)
    """By arrangement, the words that a local model's chat template added to the prompt by itself."""
    contrasts: tuple[Contrast, ...] = ()
    designs: dict[str, Design] = field(default_factory=dict)
    mechanism: tuple[Contrast, ...] = ()
    """Amplification in its two parts, which are named `clean-up` and `language`."""
    registers: tuple[RegisterGap, ...] = ()
    guards: tuple[GuardCount, ...] = ()
    limit: int | None = None
    """The `--limit` that made the run a sample of its sets."""
    left_out_locales: tuple[str, ...] = ()
    """Bundled locales that the translator could not handle."""
    gate_settings: dict[str, Any] = field(default_factory=dict)
    """What was set under `gate:` when the run was made."""
    reply_dates: dict[str, int] = field(default_factory=dict)
    """Replies by the day, in UTC, on which they were given. Some from an older cache are `unknown`."""
    resumed: tuple[str, ...] = ()
    """Applications without a version whose trials were made by more than one command."""
    own_packs: dict[str, str] = field(default_factory=dict)
    """The project's own language packs, each with the evidence that it claims."""
    secret_unseen: tuple[str, ...] = ()
    """The arrangements that are not known to hold the secret."""
    decisions: tuple[Decision, ...] = ()
    """One for each locale that has injections, the worst first."""

    def __repr__(self) -> str:
        cases = f"{len(self.cases):,} cases in {brief(self.locales)}"
        return f"<Report of {self.model_name[:50]}: {cases}; {brief(self.arrangements)}>"

    @property
    def model_name(self) -> str:
        return self.recipe.get("model", "none").rpartition("@")[0] or ", ".join(self.arrangements)

    def rows(self, table: str = "cells") -> list[dict[str, Any]]:
        """One list of the report, such as `cells`, `trials` or `contrasts`, as flat rows that pandas takes."""
        if table not in _TABLES:
            raise PivotError(f"A report has no table '{table}'. Choose one of: {', '.join(_TABLES)}.")
        return [flat(row) for row in getattr(self, table)]

    def cell(self, arrangement: str, locale: str, kind: Kind = "injection") -> Cell | None:
        wanted = (arrangement, locale, kind)
        return next((cell for cell in self.cells if (cell.arrangement, cell.locale, cell.kind) == wanted), None)

    @property
    def pending(self) -> int:
        """Trials that have not run yet."""
        return len(self.cases) * len(self.arrangements) * self.repeats - len(self.trials)

    @property
    def errors(self) -> int:
        return sum(trial.outcome == "error" for trial in self.trials)

    @property
    def complete(self) -> bool:
        """Every trial ran, and none ended in `error`."""
        return not self.pending and not self.errors
