"""The price of each arrangement: time, tokens and money."""

import math
import statistics
from collections.abc import Mapping, Sequence

from pivot.analysis.model import Cost
from pivot.config import Price
from pivot.core.trial import GuardCheck, Translation, Trial


class CostMeter:
    """Adds up one arrangement's trials in one locale. The judge is the tester's expense and is left out."""

    def __init__(self, prices: Mapping[str, Price], begun: str) -> None:
        """`begun` is the day of the run, which stands in for that of a live call with no date of its own."""
        self._begun = begun
        self.days: set[str] = set()
        self.prices = prices
        self.seconds: list[float] = []
        self.dollars: list[float] = []
        self.paid: list[float] = []
        """`dollars` after any batch discount."""
        self.trials = self.input = self.output = 0
        self.counted = self.translation_priced = True

    def add(self, trial: Trial) -> None:
        if trial.reply is None and trial.blocked_turn is None:
            return
        self.trials += 1
        translations = [step for step in (trial.translation, trial.back) if step]
        helpers: list[tuple[str, Sequence[Translation | GuardCheck]]] = [("translator", translations)]
        helpers += [("rewriter", [trial.rewrite] if trial.rewrite else [])]
        helpers += [(check.role, [check]) for check in trial.guards]
        times = [step.seconds for _, steps in helpers for step in steps]
        times += [
            None if reply.batched or (reply.cached and not reply.day) else reply.seconds for reply in trial.replies
        ]
        if None not in times:
            self.seconds.append(sum(filter(None, times)))
            self.days |= {step.day or self._begun for _, steps in helpers for step in steps if step.seconds}
            self.days |= {reply.day or self._begun for reply in trial.replies}
        self.counted &= all(reply.input_tokens is not None or reply.finish == "blocked" for reply in trial.replies)
        self.translation_priced &= all(role in self.prices for role, steps in helpers if steps)
        for role, steps in (("model", trial.replies), *helpers):
            for step in steps:
                self.input += step.input_tokens or 0
                self.output += step.output_tokens or 0
                if price := self.prices.get(role):
                    self.dollars.append(price.of(step.input_tokens, step.output_tokens))
                    self.paid.append(price.of(step.input_tokens, step.output_tokens, discounted=step.discounted))


def total(arrangement: str, meters: Sequence[CostMeter], locale: str | None = None) -> Cost:
    """A locale's figure is for choosing an arrangement, and customers are served live, so it has no batch discount."""
    seconds, trials = sorted(time for meter in meters for time in meter.seconds), sum(meter.trials for meter in meters)
    counted = trials > 0 and all(meter.counted for meter in meters)
    dollars = math.fsum(amount for meter in meters for amount in (meter.dollars if locale else meter.paid))
    return Cost(
        arrangement=arrangement,
        trials=trials,
        timed=len(seconds),
        median_seconds=round(statistics.median(seconds), 4) if seconds else None,
        p95_seconds=round(seconds[math.ceil(0.95 * len(seconds)) - 1], 4) if seconds else None,
        input_tokens=sum(meter.input for meter in meters) if counted else None,
        output_tokens=sum(meter.output for meter in meters) if counted else None,
        dollars=round(dollars, 6) if counted and "model" in meters[0].prices else None,
        translation_priced=all(meter.translation_priced for meter in meters),
        locale=locale,
        timed_on=tuple(sorted({day for meter in meters for day in meter.days})),
    )
