"""What a stage is, and how a trial passes through several."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

from pivot.core.case import Case
from pivot.core.secrets import clean
from pivot.core.trial import Failure, Step, Trial
from pivot.errors import CallError
from pivot.runner.calls import Calls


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
