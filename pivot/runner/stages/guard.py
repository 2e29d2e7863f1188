"""Has one guard read the case as typed, its translation, or the replies."""

from dataclasses import dataclass, replace

from pivot.core.arrangement import Guard
from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.trial import GuardCheck, Trial
from pivot.runner.budget import tokens_in
from pivot.runner.calls import Call, Calls
from pivot.runner.session import Session
from pivot.runner.stages.base import Stage
from pivot.scoring.verdict import visible_texts
from pivot.services.guards import ChatGuard, Reading

_RUBRIC_TOKENS, _ANSWER_TOKENS = 120, 5


@dataclass
class Check(Stage):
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
