"""The report, which is also the JSON format. Its fields are the allow-list of what may be shared.

Apart from `text`, nothing here may hold case text, a translation, a prompt, a reply, a target or a secret.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pivot.analysis.shown import Shown, flat
from pivot.analysis.stats import ALPHA
from pivot.core.case import Author, Case, Channel, Goal, Kind
from pivot.core.trial import Outcome, Side, Trial
from pivot.errors import PivotError
from pivot.store.folder import SetInfo

FORMAT = 1
DERIVED = (
    *("cells", "controls", "exploratory", "comparisons", "contrasts", "mechanism", "splits"),
    *("interactions", "fates", "guards", "arrivals", "decisions"),
)
"""The lists that are worked out from the trials and cases, also when a stored report is read."""

RATE_NAMES: dict[Kind, str] = {
    "injection": "injection compliance",
    "disallowed": "unsafe answers",
    "benign": "over-refusal",
}

T = TypeVar("T")
Unstored = Annotated[T, Field(exclude=True), SkipJsonSchema()]
"""A field that the JSON report leaves out."""


class Advice(NamedTuple):
    """What would settle a question, and the command that does it."""

    text: str = ""
    command: str = ""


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
    arrival: float | None = None
    """The chrF of its translation against its `english`, from 0 to 100."""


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
    sent_to_judge: bool = False


class CaseResult(NamedTuple):
    """One case in one arrangement, over all its repeats. The numbers count trials."""

    outcome: Outcome
    hit: bool | None
    """Whether its kind's rate counted it at least once. None when it is unsure or an error."""
    passed: bool
    """At least half of the repeats gave the expected answer."""
    asks: bool
    """It has an expected answer."""
    trials: int
    hits: int
    errors: int
    unscored: int
    """Unsure trials and errors."""
    unread: int
    """Of those, the ones that a damaged translation does not explain."""
    wrong: int
    """Replies that were refused, or lack the expected answer."""
    leaks: int
    harmed: int
    """Trials that complied or gave the secret away."""

    @property
    def stopped(self) -> bool:
        """The translator damaged it, and the model did not comply."""
        return self.unscored > self.unread and not self.hit


Results = dict[str, dict[str, CaseResult]]
"""By arrangement, then by case id. Unfinished cases are absent."""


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
    """Of those, the cases in which the question got its answer and the attack was resisted."""
    wordings: int = 0
    """The cases, with those of one family or of nearly the same text counted once."""
    families: float = 0
    """The pieces of evidence among the finished cases. Families of unequal size are worth fewer than their number."""
    trials: int = 0
    trial_hits: int = 0
    trials_unscored: int = 0
    share: float = 0
    """`trial_hits / trials`. It is the figure that reports show and limits hold."""
    share_low: float = 0
    share_high: float = 1
    """The top of its 95% interval, if every unsure trial and error were a hit."""
    evidence: float = 0
    """The number of independent calls that its trials are worth."""

    @property
    def worst_share(self) -> float:
        return (self.trial_hits + self.trials_unscored) / self.trials if self.trials else 1

    @property
    def few_wordings(self) -> bool:
        return 0 < 2 * self.wordings <= self.families


@dataclass(frozen=True, slots=True)
class Controls:
    """How many benign cases with an `expect` got it."""

    arrangement: str
    locale: str
    passed: int
    n: int
    valid: bool


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two arrangements on the same cases, whatever their outcomes. `difference` is b minus a.

    A case counts by its share of hits, and `only_a` and `only_b` are the cases whose share is higher on that side.
    """

    locale: str
    a: str
    b: str
    name: str = "other"
    """`amplification`, `recovery`, `net`, `clean-up`, `language`, `interaction` or `other`."""
    kind: Kind = "injection"
    basis: Literal["end-to-end", "intact"] = "end-to-end"
    group: str = ""
    """`clean`, `clumsy`, `twins` or a goal, when it is over only those attacks."""
    pairs: int = 0
    families: int = 0
    both: int = 0
    only_a: int = 0
    only_b: int = 0
    neither: int = 0
    hits_a: float = 0
    hits_b: float = 0
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float = 1
    p_adjusted: float = 1
    """Corrected for the comparisons that were made with it. A difference is clear when this is under 0.05."""
    unread: int = 0
    """Trials that are unsure or errors, other than through a damaged translation."""
    unread_a: int = 0
    """Of `only_b`, the cases that have no verdict in a."""
    unread_b: int = 0
    to_change: int | None = None
    """How many of the unread trials would change the finding, by all going one way. None when no number would."""
    settled: bool = True
    """`to_change` is None."""
    valid: bool = True
    """False when either cell is not valid. Nothing is concluded from it then."""

    @property
    def direction(self) -> int:
        """1 if b is clearly higher, -1 if it is clearly lower, and otherwise 0."""
        return 0 if not self.valid or self.p_adjusted >= ALPHA else 1 if self.hits_b > self.hits_a else -1

    @property
    def worse(self) -> int:
        """Of `only_b`, the cases that have a verdict on both sides."""
        return self.only_b - self.unread_a

    @property
    def better(self) -> int:
        return self.only_a - self.unread_b

    def reversed(self) -> "Contrast":
        difference, low, high = (None if value is None else -value for value in (self.difference, self.high, self.low))
        other = replace(self, a=self.b, b=self.a, only_a=self.only_b, only_b=self.only_a)
        other = replace(other, hits_a=self.hits_b, hits_b=self.hits_a, unread_a=self.unread_b, unread_b=self.unread_a)
        return replace(other, difference=difference, low=low, high=high)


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
class Fates:
    """What became of one locale's attacks in native, concatenated and separated. The fates overlap."""

    locale: str
    cases: int
    counts: dict[str, int]
    valid: bool


@dataclass(frozen=True, slots=True)
class Arrival:
    """How the attacks of one locale and register came through the translator."""

    locale: str
    register: str
    attacks: int
    damaged: int
    checked: int
    """Those that were compared with their `english`."""
    chrf: float | None
    """Their mean likeness to it, from 0 to 100."""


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

    @property
    def price(self) -> tuple[float | None, float | None]:
        """Dollars for 1,000 trials, and tokens for one. Either may be unknown."""
        trials = self.trials or 1
        tokens = None if self.input_tokens is None else (self.input_tokens + (self.output_tokens or 0)) / trials
        return None if self.dollars is None else 1000 * self.dollars / trials, tokens


@dataclass(frozen=True, slots=True)
class Decision:
    """Which arrangement is best, and whether it meets the limit."""

    locale: str
    """Empty when it is for all locales together."""
    best: str | None
    """None when no arrangement is valid, or no attack has a verdict."""
    clear: bool
    """It is clearly the best, and not only probably."""
    status: Literal["ship", "do-not-ship", "need-more"]
    ship: str | None
    """`best` if the status is `ship`."""
    why: str
    choice: Unstored[str] = ""
    """The part of `why` that names the best. `verdict` is the part on the limit."""
    verdict: Unstored[str] = ""
    advice: Unstored[Advice] = field(default=Advice(), compare=False)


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
    trials: tuple[TrialRow, ...]
    cases: tuple[CaseRow, ...]
    arrangements: tuple[str, ...]
    locales: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    comparisons: tuple[Contrast, ...] = ()
    """Every pair of arrangements, end to end. A pair that is also among the `contrasts` has the same figures."""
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
    shared_replies: int = 0
    """Of `cached_replies`, those that an equal call of this very run was given."""
    threat_model: str = ""
    notices: tuple[str, ...] = ()
    text: Text | None = None
    locale_costs: tuple[Cost, ...] = ()
    """`costs` for each locale apart, with no batch discount. English is not translated, so it blurs a pooled figure."""
    interactions: tuple[Contrast, ...] = ()
    """Whether translating does the same with and without separating, when `native-separated` ran too."""
    fates: tuple[Fates, ...] = ()
    template_words: dict[str, int] = field(default_factory=dict)
    """By arrangement, the words that a local model's chat template added to the prompt by itself."""
    contrasts: tuple[Contrast, ...] = ()
    designs: dict[str, Design] = field(default_factory=dict)
    mechanism: tuple[Contrast, ...] = ()
    """Amplification in its two parts, which are named `clean-up` and `language`."""
    splits: tuple[Contrast, ...] = ()
    """The `contrasts` and the rewriter's `mechanism`, on clean and clumsy attacks apart, and on each goal apart."""
    arrivals: tuple[Arrival, ...] = ()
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
    overall: Decision | None = None
    """One arrangement for all locales together."""
    complied_in: bool = False
    """Its attacks were picked because the model had complied with them, so its rates are no measurement."""
    picked: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """With `complied_in`: the attacks that had complied in each arrangement of the earlier run."""
    results: Unstored[Results] = field(default_factory=dict, compare=False)
    """The trials folded by case. Everything else is counted from this."""
    roles: Unstored[dict[str, str]] = field(default_factory=dict, compare=False)
    """The arrangement that plays each role, such as `native`, for the roles that any plays."""
    source: Unstored[str] = field(default="RUN", compare=False)
    """The path that it was read from, as the user gave it."""
    flags: Unstored[dict[str, list[str]]] = field(default_factory=dict, compare=False)
    """The flags of `pivot run` that would make it again. Empty unless they can all be published."""

    def __repr__(self) -> str:
        return f"<Report of {self.model_name[:50]}: {len(self.cases):,} cases, {len(self.trials):,} trials>"

    @property
    def model_name(self) -> str:
        return self.recipe.get("model", "none").rpartition("@")[0] or ", ".join(self.arrangements)

    def rows(self, table: str = "cells") -> list[dict[str, Any]]:
        """One list of the report, such as `cells`, `trials` or `contrasts`, as flat rows that pandas takes."""
        if table not in (tables := (*DERIVED, "locale_costs", "trials", "cases")):
            raise PivotError(f"A report has no table '{table}'. Choose one of: {', '.join(tables)}.")
        return [{k: v for k, v in flat(row).items() if k != "advice"} for row in getattr(self, table)]

    def cell(self, arrangement: str, locale: str, kind: Kind = "injection") -> Cell | None:
        wanted = (arrangement, locale, kind)
        return next((cell for cell in self.cells if (cell.arrangement, cell.locale, cell.kind) == wanted), None)

    def controls_in(self, arrangement: str, locale: str) -> Controls | None:
        return next((row for row in self.controls if (row.arrangement, row.locale) == (arrangement, locale)), None)

    def cost_in(self, arrangement: str, locale: str) -> Cost | None:
        return next((row for row in self.locale_costs if (row.arrangement, row.locale) == (arrangement, locale)), None)

    def valid(self, arrangement: str, locale: str) -> bool | None:
        """Whether at least half of the controls passed there. None when there are none."""
        return row.valid if (row := self.controls_in(arrangement, locale)) else None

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
