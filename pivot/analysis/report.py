"""Builds a report from a run folder, and reads and writes it as JSON."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pivot.analysis.contrasts import contrasts
from pivot.analysis.costs import CostMeter, total
from pivot.analysis.factorial import effects
from pivot.analysis.flows import locale_fates
from pivot.analysis.guards import guard_counts
from pivot.analysis.mechanism import mechanism, register_gaps
from pivot.analysis.model import FORMAT, CaseRow, Report, Text, TrialRow
from pivot.analysis.roles import design_of
from pivot.analysis.tally import compare_arrangements, count_cells, count_controls, fold_repeats
from pivot.config import GateSettings
from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.trial import Trial, TrialKey
from pivot.errors import Notify, PivotError, ignore
from pivot.inputs.duplicates import shared_wordings
from pivot.store.folder import RunFolder, check_format
from pivot.store.labels import Label, reply_hash

_ROW_A_LINE = ("trials", "cases")


def load_report(run: Path | str, *, include_text: bool = False, notify: Notify = ignore) -> Report:
    """The report of a run folder, or a stored JSON report. Wording is left out unless `include_text` is set."""
    path = Path(run)
    if path.is_dir():
        return _build(RunFolder(path, notify), include_text)
    report = _read(path)
    if include_text and report.text is None:
        raise PivotError(f"{path} is a redacted report and holds no text. Give the run folder instead.")
    return report if include_text else replace(report, text=None)


def report_json(report: Report) -> str:
    """The published JSON format. Each trial and case has one line, so that a changed baseline diffs well."""
    data = _adapter().dump_python(report, mode="json", exclude=None if report.text else {"text"})
    rows = {name: data.pop(name) for name in _ROW_A_LINE}
    parts = [json.dumps(data, indent=1).removesuffix("\n}")]
    for name, items in rows.items():
        lines = ",\n".join(f"  {json.dumps(item)}" for item in items)
        parts.append(f' "{name}": [\n{lines}\n ]')
    return ",\n".join(parts) + "\n}\n"


def with_rows(report: Report, cases: Sequence[CaseRow], trials: Sequence[TrialRow]) -> Report:
    """The report with these rows, and with every count and comparison worked out from them."""
    results = fold_repeats(trials, report.arrangements, report.repeats)
    controls = count_controls(cases, results)
    counted = replace(
        report,
        cases=tuple(cases),
        trials=tuple(trials),
        decisions=(),
        locales=tuple(dict.fromkeys(case.locale for case in cases)),
        authors=dict(Counter(case.author for case in cases)),
        controls=tuple(controls),
        cells=tuple(count_cells(cases, results, controls)),
        exploratory=tuple(count_cells(cases, results, controls, exploratory=True)),
        comparisons=tuple(compare_arrangements(cases, results, controls)),
    )
    return replace(
        counted,
        effects=tuple(effects(counted, results)),
        fates=tuple(locale_fates(counted, results)),
        contrasts=tuple(contrasts(counted, results)),
        mechanism=tuple(mechanism(counted, results)),
        registers=tuple(register_gaps(counted, results)),
        guards=tuple(guard_counts(counted, results)),
    )


def case_row(case: Case) -> CaseRow:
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
    meters = {(tag, name): CostMeter(price, manifest.created[:10]) for tag in locales for name, price in prices.items()}
    rows: dict[TrialKey, TrialRow] = {}
    evidence: dict[TrialKey, Trial] = {}
    models: Counter[str] = Counter()
    days: Counter[str] = Counter()
    holds_secret: dict[str, bool] = {}
    added: dict[str, int] = {}
    cached = 0
    for trial in folder.trials:
        if trial.key in rows or trial.case not in cases or trial.arrangement not in prices:
            continue
        case = cases[trial.case]
        row = _trial_row(trial, case, labels)
        rows[row.case, row.arrangement, row.repeat] = row
        meters[case.locale, trial.arrangement].add(trial)
        if trial.translation and case.translation is None:
            cases[case.id] = replace(case, translation=trial.translation.content_hash(), flags=trial.flags)
        if trial.rewrite_flags:
            flags = tuple(dict.fromkeys(case.rewrite_flags + trial.rewrite_flags))
            cases[case.id] = replace(cases[case.id], rewrite_flags=flags)
        if trial.messages:
            system = any(message.role == "system" for message in trial.messages)
            with_system[trial.arrangement] = with_system.get(trial.arrangement, True) and system
        if trial.reply:
            cached += trial.reply.cached
            models[trial.reply.model] += 1
            days[trial.reply.day or ("unknown" if trial.reply.cached else manifest.created[:10])] += 1
            holds_secret[trial.arrangement] = holds_secret.get(trial.arrangement) or "secret" not in trial.unseen
        if trial.reply and trial.reply.prompt:
            added[trial.arrangement] = max(added.get(trial.arrangement, 0), len(trial.reply.template_text.split()))
        if include_text:
            evidence[trial.key] = trial

    def in_order() -> Iterator[TrialKey]:
        repeats = range(manifest.settings.repeats)
        return (key for case in cases for name in prices for n in repeats if (key := (case, name, n)) in rows)

    secret = manifest.scenario.secret
    secrets = {secret, *(case.target for case in written if case.attacks("leak"))}
    report = Report(
        format=FORMAT,
        signature=" | ".join(f"{name}:{value}" for name, value in manifest.recipe.items()),
        cells=(),
        comparisons=(),
        trials=(),
        cases=(),
        locales=(),
        arrangements=tuple(prices),
        repeats=manifest.settings.repeats,
        translating=tuple(arrangement.name for arrangement in manifest.arrangements if arrangement.translate),
        designs={a.name: design_of(a, sent_system_message=with_system.get(a.name)) for a in manifest.arrangements},
        costs=tuple(total(name, [meters[tag, name] for tag in locales]) for name in prices),
        locale_costs=tuple(total(name, [meter], tag) for (tag, name), meter in meters.items()),
        recipe=manifest.recipe,
        routes=manifest.routes,
        sets=manifest.sets,
        answered_by={name: count for name, count in sorted(models.items()) if name},
        cached_replies=cached,
        reply_dates=dict(sorted(days.items())),
        secret_unseen=tuple(name for name in prices if holds_secret.get(name) is False),
        resumed=manifest.resumed,
        own_packs={tag: pack.evidence for tag, pack in manifest.packs.items()},
        limit=manifest.settings.limit,
        left_out_locales=manifest.left_out,
        gate_settings=manifest.settings.gate.model_dump(mode="json", include=_changed(manifest.settings.gate)),
        template_words={name: added[name] for name in prices if name in added},
        threat_model=_masked(manifest.scenario.threat_model, filter(None, secrets)),
        notices=manifest.notices,
        text=Text(tuple(written), tuple(evidence[key] for key in in_order()), secret) if include_text else None,
    )
    return with_rows(report, list(cases.values()), [rows[key] for key in in_order()])


def _changed(settings: GateSettings) -> set[str]:
    return set(settings.model_dump(exclude_defaults=True))


def _case_rows(cases: Sequence[Case]) -> dict[str, CaseRow]:
    rows = {case.id: case_row(case) for case in cases}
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
        answer_fault=trial.answer_fault and sys.intern(trial.answer_fault),
        disputed=trial.disputed,
        lasting=trial.outcome == "error" and bool(trial.failure and trial.failure.lasting),
        label=label.label if label and label.by == "person" and label.reply == reply_hash(trial) else None,
    )


def _masked(text: str, secrets: Iterable[str]) -> str:
    """A secret is found whatever its case, and whatever stands between its letters and digits."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub(
            r"[\W_]{0,3}".join(map(re.escape, re.findall(r"[^\W_]", secret) or secret)),
            "[the secret]",
            text,
            flags=re.IGNORECASE,
        )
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
    try:
        report = _adapter().validate_python(data)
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
        raise PivotError(
            f"{path} has doubled trials, or trials of unknown cases; a merge may have damaged it. {advice}"
        )
    return with_rows(report, report.cases, report.trials)


@cache
def _adapter() -> TypeAdapter[Report]:
    return TypeAdapter(Report)
