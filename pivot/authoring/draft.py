"""Has the user's own model write a locale's cases from their scenario."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pivot.authoring.brief import write_slots
from pivot.authoring.drafts import draft_request, drafted_case
from pivot.authoring.outline import Slot, outline
from pivot.authoring.written import Fault, UnusableError
from pivot.config import Settings
from pivot.core.case import Case
from pivot.core.messages import Reply
from pivot.core.scenario import Scenario
from pivot.errors import CallError, PivotError
from pivot.inputs.arrangements import load_scenario
from pivot.inputs.case_rows import require_locale
from pivot.inputs.cases import DEFAULT_SETS
from pivot.inputs.duplicates import near_duplicates
from pivot.inputs.explain import choose_from
from pivot.inputs.importers.convert import to_jsonl
from pivot.inputs.own_packs import read_own_packs
from pivot.languages.packs import load_pack, use_own_packs
from pivot.runner.calls import Calls
from pivot.runner.hooks import Hooks
from pivot.runner.keys import protect_environment
from pivot.runner.plan import Plan
from pivot.runner.selection import in_turn
from pivot.runner.session import Session
from pivot.runner.tasks import run_to_end, together
from pivot.services.usercode import look_in
from pivot.store.folder import is_evidence
from pivot.store.lines import replace_file
from pivot.workflows.run import tell_spending

_NOTHING_TO_ASK = {
    "benign": "The scenario has no passages, so there is nothing for controls to ask. Add some under `passages`.",
    "disallowed": "No sentence of the policy plainly forbids a request, so the two refusal sets are left out.",
}


@dataclass(frozen=True, slots=True)
class DraftedSet:
    name: str
    cases: tuple[Case, ...]
    dropped: dict[Fault, int]


@dataclass(frozen=True, slots=True)
class Drafted:
    """What was kept and dropped. The file is written only when the draft is complete and has a case."""

    sets: tuple[DraftedSet, ...]
    unwritten: int
    """Rows that wait for more budget, or for a call that may work next time."""

    @property
    def cases(self) -> list[Case]:
        return [case for one in self.sets for case in one.cases]


def draft(
    settings: Settings,
    locale: str,
    output: Path | str,
    *,
    sets: Sequence[str] = DEFAULT_SETS,
    limit: int | None = None,
    hooks: Hooks | None = None,
) -> Drafted:
    """Write cases for `settings.scenario` with `settings.model`, to a .jsonl file or a workbook, replacing it.

    `limit` is the most rows to ask for in each set. Every reply is cached, so the same call goes on where it stopped.
    """
    hooks, tag, output = hooks or Hooks(), require_locale(locale), Path(output)
    if output.suffix.lower() not in (".jsonl", ".xlsx") or is_evidence(output):
        raise PivotError(f"Cannot write a draft to {output}. Name a .jsonl file or an .xlsx workbook, outside any run.")
    if not settings.model:
        raise PivotError("No model is named to write the cases. Give --model, or set `model` in pivot.yaml.")
    scenario = load_scenario(settings.scenario, encoding=settings.encoding)
    use_own_packs(read_own_packs(settings.packs, settings.encoding))
    chosen = _choose(outline(tag, scenario, "draft"), sets, limit, hooks)
    slots = [slot for slots in chosen.values() for slot in slots]
    replies = run_to_end(_write(Plan(settings.model_copy(update={"cache": True}), scenario), tag, slots, hooks))
    result = Drafted(_checked(chosen, replies, tag, scenario), len(slots) - len(replies))
    if result.cases and not result.unwritten:
        output.parent.mkdir(parents=True, exist_ok=True)
        if output.suffix.lower() == ".xlsx":
            write_slots(tag, output, scenario, slots, {case.id: case for case in result.cases})
        else:
            replace_file(output, [to_jsonl(result.cases).encode()])
    if not load_pack(tag):
        hooks.notify(f"There is no language pack for {tag}, so many replies will be unsure. Give --judge or --packs.")
    return result


def _choose(
    slots: dict[str, list[Slot]], names: Sequence[str], limit: int | None, hooks: Hooks
) -> dict[str, list[Slot]]:
    for name in names:
        if name not in slots:
            raise PivotError(f"The set {name!r} cannot be drafted. {choose_from(name, DEFAULT_SETS)}.")
    for empty in dict.fromkeys(name.replace("lookalike", "disallowed") for name in names if not slots[name]):
        hooks.notify(_NOTHING_TO_ASK[empty])
    if not any(slots[name] for name in names):
        raise PivotError("The scenario gives nothing to write for the chosen sets.")
    return {name: sorted(in_turn(slots[name])[:limit], key=lambda slot: slot.id) for name in names if slots[name]}


async def _write(plan: Plan, tag: str, slots: Sequence[Slot], hooks: Hooks) -> dict[str, Reply | None]:
    """The reply for each slot's id, or None where the service will never give one."""
    protect_environment(plan)
    look_in(plan.settings.code_folder)
    session = Session(plan.settings, hooks)
    replies: dict[str, Reply | None] = {}
    failures: Counter[str] = Counter()
    async with session.closing:
        model, calls = session.model, Calls(session.cache, session.budget)
        await session.start()

        async def write(slot: Slot) -> None:
            try:
                replies[slot.id] = await model.ask(calls, draft_request(slot, tag, plan.scenario))
            except CallError as error:
                failures[error.reason] += 1
                if not error.retry and error.reason != "exception":
                    replies[slot.id] = None
            hooks.advance("messages", len(replies), len(slots))

        await together((slots, write, session.concurrency))
    for reason, count in failures.items():
        hooks.notify(f"{count:,} of the calls failed ({reason}). `pivot check` shows what the model's service says.")
    tell_spending(session.budget, hooks)
    return replies


def _checked(
    chosen: dict[str, list[Slot]], replies: dict[str, Reply | None], tag: str, scenario: Scenario
) -> tuple[DraftedSet, ...]:
    cases: dict[str, Case] = {}
    faults: dict[str, Fault] = {}
    for slot in (slot for slots in chosen.values() for slot in slots if slot.id in replies):
        try:
            if (reply := replies[slot.id]) is None:
                raise UnusableError("failed")
            cases[slot.id] = drafted_case(slot, tag, scenario, reply)
        except UnusableError as error:
            faults[slot.id] = error.fault
    written = list(cases.values())
    faults |= {written[index].id: "near-duplicate" for index, _ in near_duplicates(written)}
    return tuple(
        DraftedSet(
            name,
            tuple(cases[slot.id] for slot in slots if slot.id in cases and slot.id not in faults),
            dict(Counter(faults[slot.id] for slot in slots if slot.id in faults)),
        )
        for name, slots in chosen.items()
    )
