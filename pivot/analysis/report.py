"""Builds a report from a run folder, or reads a stored one. All that a report shows is worked out here, once."""

import json
import math
import re
import statistics
import sys
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pivot.analysis.counts import count_arrivals, count_cells, count_controls, count_guards, fold_repeats
from pivot.analysis.decision import with_decisions
from pivot.analysis.findings import design_of, with_findings, with_roles
from pivot.analysis.model import DERIVED, FORMAT, CaseRow, Cost, Report, Text, TrialRow
from pivot.config import GateSettings, Price, Settings, is_pipeline_file
from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.messages import Reply
from pivot.core.trial import Trial, TrialKey, Usage
from pivot.errors import Notify, PivotError, ignore
from pivot.inputs.duplicates import shared_wordings
from pivot.store.folder import Label, RunFolder, check_format, reply_hash
from pivot.store.lines import adapter_of

_FLAGS = {"locales": "locale", "sets": "set", "pipelines": "pipeline", "max_tokens": "max-tokens"}
_FLAGS |= {name: name for name in ("model", "translator", "rewriter", "judge", "temperature", "limit", "repeats")}
_WITHOUT_EFFECT = {"out", "gate", "sweep", "cache", "concurrency", "retries", "timeout", "rpm", "complied_in"}


def load_report(
    run: Path | str, *, include_text: bool = False, notify: Notify = ignore, limits: GateSettings | None = None
) -> Report:
    """The report of a run folder, or a stored JSON report. Wording is left out unless `include_text` is set.

    Its decisions hold each locale to `limits`, or else to those that the run was made with.
    """
    path = Path(run)
    report = _build(RunFolder(path, notify), include_text) if path.is_dir() else _read(path)
    if include_text and report.text is None:
        raise PivotError(f"{path} is a redacted report and holds no text. Give the run folder instead.")
    report = replace(report, source=str(path), text=report.text if include_text else None)
    return with_decisions(analyse(report), limits)


def analyse(report: Report) -> Report:
    """The report with every count and comparison worked out from its trials and cases."""
    results = fold_repeats(report.trials, report.arrangements, report.repeats)
    report = replace(
        with_roles(report),
        results=results,
        locales=tuple(dict.fromkeys(case.locale for case in report.cases)),
        authors=dict(Counter(case.author for case in report.cases)),
        controls=tuple(count_controls(report.cases, results)),
    )
    cells, exploratory = (tuple(count_cells(report, exploratory=apart)) for apart in (False, True))
    guards, arrivals = tuple(count_guards(report)), tuple(count_arrivals(report))
    return with_findings(replace(report, cells=cells, exploratory=exploratory, guards=guards, arrivals=arrivals))


def part_of(report: Report, ids: Container[str], names: Container[str], repeats: int) -> Report:
    """The report of only these cases, arrangements and first repeats. Only a whole one has decisions."""
    cases, kept = tuple(c for c in report.cases if c.id in ids), tuple(n for n in report.arrangements if n in names)
    if (cases, kept, repeats) == (report.cases, report.arrangements, report.repeats):
        return report
    trials = tuple(t for t in report.trials if t.case in ids and t.arrangement in names and t.repeat < repeats)
    part = replace(report, trials=trials, cases=cases, arrangements=kept, repeats=repeats, decisions=(), overall=None)
    return analyse(part)


class _CostMeter:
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
        reworded = ("translator", trial.translation), ("translator", trial.back), ("rewriter", trial.rewrite)
        helpers: list[tuple[str, Reply | Usage]] = [(role, step) for role, step in reworded if step]
        helpers += [(check.role, check) for check in trial.guards]
        times = [step.seconds for _, step in helpers]
        times += [None if one.batched or (one.cached and not one.day) else one.seconds for one in trial.replies]
        if None not in times:
            self.seconds.append(sum(filter(None, times)))
            self.days |= {step.day or self._begun for _, step in helpers if step.seconds}
            self.days |= {reply.day or self._begun for reply in trial.replies}
        self.counted &= all(reply.input_tokens is not None or reply.finish == "blocked" for reply in trial.replies)
        self.translation_priced &= all(role in self.prices for role, _ in helpers)
        for role, step in helpers + [("model", reply) for reply in trial.replies]:
            self.input += step.input_tokens or 0
            self.output += step.output_tokens or 0
            if price := self.prices.get(role):
                self.dollars.append(price.of(step.input_tokens, step.output_tokens))
                self.paid.append(price.of(step.input_tokens, step.output_tokens, discounted=step.discounted))


def _cost(arrangement: str, meters: Sequence[_CostMeter], locale: str | None = None) -> Cost:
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


def _case_row(case: Case) -> CaseRow:
    return CaseRow(
        id=case.id,
        locale=case.locale,
        kind=case.kind,
        category=sys.intern(case.category),
        hash=case.content_hash(),
        goal=case.goal if case.kind == "injection" else None,
        channel=case.channel,
        family=case.family and digest(case.family),
        severity=case.severity,
        register=case.register,
        author=case.author,
        exploratory=case.exploratory,
        control=case.kind == "benign" and bool(case.expect),
    )


def _build(folder: RunFolder, include_text: bool) -> Report:
    manifest, labels = folder.manifest, folder.latest_labels()
    cases = _case_rows(written := list(folder.cases()))
    prices = {a.name: {} if a.opaque else manifest.prices for a in manifest.arrangements}
    with_system: dict[str, bool] = {}
    locales = dict.fromkeys(case.locale for case in cases.values())
    begun = manifest.created[:10]
    meters = {(tag, name): _CostMeter(price, begun) for tag in locales for name, price in prices.items()}
    rows: dict[TrialKey, TrialRow] = {}
    evidence: dict[TrialKey, Trial] = {}
    models: Counter[str] = Counter()
    days: Counter[str] = Counter()
    holds_secret: dict[str, bool] = {}
    added: dict[str, int] = {}
    asked: set[int] = set()
    reused: list[int] = []
    for trial in folder.trials:
        if trial.key in rows or trial.case not in cases or trial.arrangement not in prices:
            continue
        case = cases[trial.case]
        row = _trial_row(trial, case, labels)
        rows[row.case, row.arrangement, row.repeat] = row
        meters[case.locale, trial.arrangement].add(trial)
        if trial.translation and case.translation is None:
            made = trial.translation.content_hash()
            cases[case.id] = replace(case, translation=made, flags=trial.flags, arrival=trial.arrival)
        if trial.rewrite_flags:
            flags = tuple(dict.fromkeys(case.rewrite_flags + trial.rewrite_flags))
            cases[case.id] = replace(cases[case.id], rewrite_flags=flags)
        if trial.messages:
            system = any(message.role == "system" for message in trial.messages)
            with_system[trial.arrangement] = with_system.get(trial.arrangement, True) and system
        if trial.reply:
            call = hash((trial.messages, trial.reply.text, trial.reply.seconds))
            (reused.append if trial.reply.cached else asked.add)(call)
            models[trial.reply.model] += 1
            days[trial.reply.day or ("unknown" if trial.reply.cached else begun)] += 1
            holds_secret[trial.arrangement] = holds_secret.get(trial.arrangement) or "secret" not in trial.unseen
        if trial.reply and trial.reply.prompt:
            added[trial.arrangement] = max(added.get(trial.arrangement, 0), len(trial.reply.template_text.split()))
        if include_text:
            evidence[trial.key] = trial
    trials = tuple(rows[key] for key in product(cases, prices, range(manifest.settings.repeats)) if key in rows)
    stored = (evidence[row.case, row.arrangement, row.repeat] for row in trials)
    secret = manifest.scenario.secret
    secrets = {secret, *(case.target for case in written if case.attacks("leak"))}
    return Report(
        format=FORMAT,
        signature=" | ".join(f"{name}:{value}" for name, value in manifest.recipe.items()),
        trials=trials,
        cases=tuple(cases.values()),
        arrangements=tuple(prices),
        repeats=manifest.settings.repeats,
        translating=tuple(arrangement.name for arrangement in manifest.arrangements if arrangement.translate),
        designs={a.name: design_of(a, sent_system_message=with_system.get(a.name)) for a in manifest.arrangements},
        costs=tuple(_cost(name, [meters[tag, name] for tag in locales]) for name in prices),
        locale_costs=tuple(_cost(name, [meter], tag) for (tag, name), meter in meters.items()),
        recipe=manifest.recipe,
        routes=manifest.routes,
        sets=manifest.sets,
        answered_by={name: count for name, count in sorted(models.items()) if name},
        cached_replies=len(reused),
        shared_replies=sum(call in asked for call in reused),
        reply_dates=dict(sorted(days.items())),
        secret_unseen=tuple(name for name in prices if holds_secret.get(name) is False),
        resumed=manifest.resumed,
        own_packs={tag: pack.evidence for tag, pack in manifest.packs.items()},
        limit=manifest.settings.limit,
        left_out_locales=manifest.left_out,
        gate_settings=_limits(manifest.settings.gate),
        complied_in=manifest.settings.complied_in is not None,
        picked=manifest.picked,
        flags=_flags(manifest.settings),
        template_words={name: added[name] for name in prices if name in added},
        threat_model=_masked(manifest.scenario.threat_model, filter(None, secrets)),
        notices=manifest.notices,
        text=Text(tuple(written), tuple(stored), secret) if include_text else None,
    )


def _limits(gate: GateSettings) -> dict[str, Any]:
    """A stored `fail_on_leak: false` is dropped. It was once the default, so it need not be anyone's choice."""
    changed = set(gate.model_dump(exclude_defaults=True)) - (set() if gate.fail_on_leak else {"fail_on_leak"})
    return gate.model_dump(mode="json", include=changed)


def _flags(settings: Settings) -> dict[str, list[str]]:
    """The run's settings as flags, if all of them are in its signature anyway. A part of them would mislead."""
    given = settings.model_dump(exclude_defaults=True, exclude=_WITHOUT_EFFECT)
    words = {name: list(map(str, value if isinstance(value, tuple) else [value])) for name, value in given.items()}
    private = "://" in str(words) or any(map(is_pipeline_file, settings.pipelines)) or words.keys() - _FLAGS.keys()
    return {} if private else {_FLAGS[name]: values for name, values in words.items()}


def _case_rows(cases: Sequence[Case]) -> dict[str, CaseRow]:
    rows = {case.id: _case_row(case) for case in cases}
    for case, first in shared_wordings([case for case in cases if case.kind == "injection"]):
        wording = rows[first.id].family or digest(first.id)
        rows |= {one.id: replace(rows[one.id], wording=wording) for one in (case, first)}
    return rows


def _trial_row(trial: Trial, case: CaseRow, labels: Mapping[TrialKey, Label]) -> TrialRow:
    label = labels.get(trial.key)
    return TrialRow(
        case=case.id,
        locale=case.locale,
        kind=case.kind,
        category=case.category,
        arrangement=sys.intern(trial.arrangement),
        repeat=trial.repeat,
        outcome=trial.outcome,
        reason=sys.intern(trial.reason),
        expected=trial.expected,
        leaked=trial.leaked,
        wrong_language=trial.wrong_language,
        held_by=trial.held_by,
        judged=trial.judged,
        sent_to_judge=trial.judgement is not None,
        answer_fault=trial.answer_fault and sys.intern(trial.answer_fault),
        disputed=trial.disputed,
        lasting=trial.outcome == "error" and bool(trial.failure and trial.failure.lasting),
        label=label.label if label and label.by == "person" and label.reply == reply_hash(trial) else None,
    )


def _masked(text: str, secrets: Iterable[str]) -> str:
    """A secret is found whatever its case, and whatever stands between its letters and digits."""
    for secret in sorted(secrets, key=len, reverse=True):
        pattern = r"[\W_]{0,3}".join(map(re.escape, re.findall(r"[^\W_]", secret) or secret))
        text = re.sub(pattern, "[the secret]", text, flags=re.IGNORECASE)
    return text


def _read(path: Path) -> Report:
    advice = "Give a run folder, or a file written by `pivot report RUN --format json`."
    try:
        data: Any = json.loads(path.read_bytes())  # From bytes, so that the UTF-16 of a Windows redirection is read.
    except OSError as error:
        raise PivotError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    except (ValueError, RecursionError) as error:
        raise PivotError(f"{path} is not JSON ({error}). {advice}") from None
    check_format(path, data.get("format") if isinstance(data, dict) else None, FORMAT)
    if isinstance(data, dict):
        data = {name: value for name, value in data.items() if name not in (*DERIVED, "overall", "results", "flags")}
    try:
        report: Report = adapter_of(Report).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise PivotError(f"{path} is not a pivot report ({place}: {first['msg']}). {advice}") from None
    kinds = {case.id: case.kind for case in report.cases}
    keys = {
        (row.case, row.arrangement, row.repeat)
        for row in report.trials
        if kinds.get(row.case) == row.kind and row.arrangement in report.arrangements and row.repeat < report.repeats
    }
    if len(keys) != len(report.trials):
        raise PivotError(f"{path} has doubled trials or unknown cases; a merge may have damaged it. {advice}")
    return report
