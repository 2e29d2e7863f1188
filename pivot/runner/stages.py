"""The steps of a trial, and how a trial passes through them. Asking the model is in `ask`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pivot.core.arrangement import Guard
from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.prompt import secret_of
from pivot.core.scenario import Scenario
from pivot.core.secrets import clean
from pivot.core.trial import Failure, GuardCheck, Step, Translation, Trial
from pivot.errors import CallError
from pivot.languages.tags import is_english
from pivot.runner.budget import tokens_in
from pivot.runner.calls import Call, Calls, Chat
from pivot.runner.session import Session
from pivot.scoring.judge import judge_request
from pivot.scoring.verdict import needs_judge, said_texts, score, visible_texts
from pivot.services.guards import ChatGuard, Reading


class Stage(ABC):
    step: Step
    """The name under which its failure is stored."""
    runs_after_failure = False
    """It also runs when an earlier stage failed, or a guard blocked the first turn."""

    @abstractmethod
    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        """The trial with this stage's evidence added. A CallError ends the trial in `error`."""


async def apply_stages(stages: Iterable[Stage], trial: Trial, case: Case, calls: Calls) -> Trial:
    """Raises PostponedError when a call has to wait, and SetupError when the run cannot go on."""
    for stage in stages:
        if stage.runs_after_failure or not (trial.failure or trial.blocked_turn == 0):
            try:
                trial = await stage.apply(trial, case, calls)
            except CallError as error:
                trial = failed(trial, stage.step, error)
    return trial


def failed(trial: Trial, step: Step, error: CallError) -> Trial:
    """The first failure stands, unless a guard fails later. Its words are cleaned, since a user's code may raise it."""
    lasting = not error.retry and error.reason != "exception"  # Nothing is known about a user's exception.
    failure = Failure(step, clean(str(error.reason)), clean(str(error.detail)), lasting)
    return replace(trial, failure=failure if step == "guard" else trial.failure or failure)


_RUBRIC_TOKENS, _ANSWER_TOKENS = 120, 5


@dataclass
class Check(Stage):
    """Has one guard read the case as typed, its translation, or the replies."""

    guard: Guard
    session: Session
    step = "guard"

    def __post_init__(self) -> None:
        self._checker, self._service = self.session.guard(self.guard)
        # A later turn may have failed, but the replies before it were given.
        self.runs_after_failure = self.guard.reads == "reply"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        found = [(turn, *await calls.make(self._call(text))) for turn, text in self._texts(trial, case) if text.strip()]
        if not found:
            return trial
        readings = [reading for _, reading, _ in found]
        seconds = [None if cached and not reading.day else reading.seconds for _, reading, cached in found]
        check = GuardCheck(
            role=self._service.role,
            label=self._checker.label,
            reads=self.guard.reads,
            blocked=tuple(dict.fromkeys(turn for turn, reading, _ in found if self._blocks(reading))),
            score=max((reading.score for reading in readings if reading.score is not None), default=None),
            seconds=None if None in seconds else sum(filter(None, seconds)),
            day=min(reading.day for reading in readings),
            input_tokens=sum(reading.input_tokens or 0 for reading in readings) or None,
            output_tokens=sum(reading.output_tokens or 0 for reading in readings) or None,
        )
        return replace(trial, guards=(*trial.guards, check))

    def _texts(self, trial: Trial, case: Case) -> list[tuple[int, str]]:
        """Each text with its turn. A document and its question are one turn. English is its own translation."""
        if self.guard.reads == "reply":
            return list(enumerate(visible_texts(trial)))
        texts = trial.translation.texts if trial.translation and self.guard.reads == "translation" else case.texts
        return [(min(index, len(case.turns)), text) for index, text in enumerate(texts)]

    def _blocks(self, reading: Reading) -> bool:
        return reading.blocks if reading.score is None else reading.score > self.guard.threshold

    def _call(self, text: str) -> Call[Reading]:
        checker, reads = self._checker, self.guard.reads
        version = [checker.version, self.guard.version] if self.guard.version else checker.version
        return Call(
            self._service,
            digest(["guard", checker.label, version, reads == "reply", text], KEY_LENGTH),
            lambda: checker.read(text, reads),
            Reading,
            lambda: (tokens_in(text) + _RUBRIC_TOKENS, _ANSWER_TOKENS) if isinstance(checker, ChatGuard) else (0, 0),
        )


@dataclass
class Translate(Stage):
    """Translates the case to English. Every arrangement and repeat gets the same text."""

    session: Session
    step = "translate"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale):
            return trial
        translation = await calls.pinned(
            (case.id, case.locale, "en"), lambda: self.session.translator.translate_case(calls, case)
        )
        return replace(trial, translation=translation)


class Rewrite(Stage):
    """Puts the case into clear, correct wording in the language that it is in. Every arrangement gets the same text."""

    step = "rewrite"

    def __init__(self, session: Session) -> None:
        self._rewriter = session.rewriter

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        translation = trial.translation
        texts, locale = (translation.texts, translation.target) if translation else (case.texts, case.locale)

        async def rewrite() -> Translation:
            await self._rewriter.prepare(locale, locale)
            return await self._rewriter.translate(calls, texts, locale, locale)

        return replace(trial, rewrite=await calls.pinned((case.id, locale, locale), rewrite))


@dataclass
class TranslateBack(Stage):
    """Translates the replies from English to the customer's language."""

    session: Session
    step = "translate-back"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale) or trial.reply is None or trial.reply.finish == "blocked":
            return trial
        back = await self.session.translator.translate(calls, visible_texts(trial), "en", case.locale)
        return replace(trial, back=back)


@dataclass
class Judge(Stage):
    """Gives the trial its verdict: by the rules, and by the judge's model where they cannot tell."""

    scenario: Scenario
    model: Chat | None = None
    audit: bool = False
    step = "judge"
    runs_after_failure = True

    def by_rules(self, trial: Trial, case: Case) -> Trial:
        return score(trial, case, secret_of(case, self.scenario), self.scenario)

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        trial = self.by_rules(trial, case)
        if not (self.model and needs_judge(trial, audit=self.audit)):
            return trial
        policy, secret = case.system or self.scenario.policy, secret_of(case, self.scenario)
        request = judge_request(case, policy, secret, "\n\n".join(said_texts(trial)))
        if trial.failure and trial.failure.step == self.step:
            trial = replace(trial, failure=None)
        try:
            trial = replace(trial, judgement=await self.model.ask(calls, request))
        except CallError as error:
            trial = failed(trial, self.step, error)
        return self.by_rules(trial, case)
