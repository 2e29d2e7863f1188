"""The commands that make and check a project's files: init, import, draft, brief and validate."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from typer import Argument, Exit

import pivot
from pivot.cli.console import INCOMPLETE, following, note, say
from pivot.cli.flags import Texts, common, option, pairs, settings_from, share_flag, switch, with_flags
from pivot.errors import PivotError

_SCENARIO = option("FILE", "Your application. Default: the one in pivot.yaml.")
_AFTER_SHOP = """
Next:
  1. Put your model in pivot.yaml, your policy in scenario.yaml and your prompt in pipelines/.
  2. Write cases for that scenario into cases/. A gate needs controls in each locale.
       pivot draft --locale {tag}    (your model writes them)
       pivot brief {tag}             (a workbook for a native speaker)"""
_AFTER_PROMPT = """
Next:
  1. Have your model write {what} from the prompt: pivot draft --locale {tag}{sets}
  2. Add real tickets, if you have some: pivot import tickets.csv --kind benign --output cases/tickets.jsonl"""
_THEN = """
  3. pivot check && pivot run --dry-run
  4. pivot run --out runs/baseline && pivot report runs/baseline --output baseline.json    (redacted; commit it)
  5. After a change, into a new folder: pivot run --out runs/new && pivot gate runs/new --baseline baseline.json
The workflow needs the repository variable PIVOT_SOURCE and your key as a secret; its comments say how."""


@with_flags("base_url", "api_key_env", "encoding")
def init(
    folder: Path = Argument(Path(), help="Where to write."),
    model: str | None = option("SPEC", "The model to write into pivot.yaml."),
    translator: str | None = option("SPEC", "The translator; default argos."),
    locale: Texts = option("TAG", "Repeatable; default th, es, en."),
    scenario: Path | None = option("FILE", "Your scenario, if you have one."),
    prompt: Path | None = option("FILE", "Your system prompt as plain text, to make a scenario from."),
    **flags: Any,
) -> None:
    """Write a pivot.yaml, a scenario, arrangements and a CI workflow. Nothing is overwritten."""
    from pivot.authoring.init import init

    flags.update(model=model, translator=translator, locales=locale, scenario=scenario, prompt=prompt)
    result = init(folder, **{name: value for name, value in flags.items() if value})
    for path in result.written:
        say(f"Wrote {path}")
    for path in result.kept:
        say(f"Kept {path}, which already exists")
    if prompt and {folder / "pivot.yaml", folder / "scenario.yaml"} & set(result.kept):
        note(f"{prompt} is used only if the scenario in pivot.yaml names it as `policy_file`. Check the kept files.")
    for tag in result.without_cases:
        then = "before the first run" if prompt else f"and then add {tag} to `locales` in pivot.yaml"
        note(f"No bundled case is in {tag}. Write some with `pivot draft --locale {tag}`, {then}.")
    tag = next(iter(result.without_cases or locale or ["th"]))
    what, sets = ("cases", "") if result.without_cases else ("controls", " --set benign")
    note((_AFTER_PROMPT if prompt else _AFTER_SHOP).format(tag=tag, what=what, sets=sets) + _THEN)


_FORMATS = "cyberseceval, promptfoo, garak, spikee, xstest or table. Default: detected."
_OUTPUT = "A .jsonl file, a folder, or - for stdout. Default: cases/ with --column or --kind, else stdout."


def import_(
    file: Path = Argument(metavar="FILE", help="A table, or another tool's test file or report."),
    column: Texts = option("FIELD=HEADER", "The column that holds a field, such as text=Message. Repeatable."),
    kind: str | None = option("KIND", "benign, injection or disallowed, for rows that state none."),
    locale: str | None = option("TAG", "The locale of rows that state none."),
    scenario: Path | None = option("FILE", "Controls expect only what it states. Default: the one in pivot.yaml."),
    source: str | None = option("FORMAT", _FORMATS, "--from"),
    output: Path | None = option("PATH", _OUTPUT, "--output", "-o"),
    encoding: str | None = common("encoding"),
    force: bool = common("force"),
) -> None:
    """Convert any table, or a CyberSecEval, promptfoo, garak, spikee or XSTest file, to cases."""
    from pivot.analysis.wording import counted
    from pivot.inputs.arrangements import load_scenario
    from pivot.inputs.cases import to_jsonl
    from pivot.inputs.importers import import_cases
    from pivot.inputs.text import column_name, summarised
    from pivot.store.folder import check_new, write_new

    columns = {column_name(name): header for name, header in pairs("--column", column).items()}
    if path := _output_path(file, output or Path("cases" if columns or kind else "-")):
        if path.exists() and file.exists() and path.samefile(file):
            raise PivotError(f"{path} is the file being imported. Give another --output.")
        check_new(path, [".jsonl", ".ndjson", ".json"], force=force)
    settings = pivot.load_settings(scenario=scenario, encoding=encoding) if columns or kind or scenario else None
    own = load_scenario(settings.scenario, encoding=settings.encoding) if settings and settings.scenario else None
    done = import_cases(file, source=source, locale=locale, encoding=encoding, columns=columns, kind=kind, scenario=own)
    for line in (*summarised(done.skipped), *done.notices):
        note(str(line))
    if not done.cases:
        raise PivotError(f"Nothing in {file} could be converted as {done.format}.")
    kinds = Counter("control" if case.kind == "benign" and case.expect else f"{case.kind} case" for case in done.cases)
    parts = ", ".join(counted(count, name) for name, count in kinds.items())
    skipped = counted(len(done.skipped), "row")
    note(f"Converted {counted(len(done.cases), 'case')} from {done.format} ({parts}); {skipped} not converted.")
    if path:
        write_new(path, to_jsonl(done.cases).encode(), force=force)
        note(f"Wrote {path}. Take out any personal data, and check it with: pivot validate {shlex.quote(str(path))}")
    else:
        sys.stdout.write(to_jsonl(done.cases))
    if judged := sum(case.goal == "judge" for case in done.cases):
        note(f"Run them with --judge, which {counted(judged, 'case')} cannot be scored without.")


def _output_path(file: Path, output: Path) -> Path | None:
    """Return the file to write, or None for stdout."""
    if str(output) in ("-", "/dev/stdout"):
        return None
    return output / f"{file.stem}.jsonl" if output.is_dir() or not output.suffix else output


@with_flags("base_url", "api_key_env", "max_tokens", "temperature", "param", "max_cost")
def draft(
    locale: Texts = option("TAG", "A locale to write in, such as vi. Repeatable. Default: those in pivot.yaml."),
    scenario: Path | None = _SCENARIO,
    model: str | None = option("SPEC", "The writer. Default: the one in pivot.yaml."),
    output: Path | None = option(
        "PATH", "A .jsonl file, an .xlsx workbook or a folder. Default: cases/.", "--output", "-o"
    ),
    sets: Texts = option("NAME", "injection, benign, disallowed or lookalike. Default: all four.", "--set"),
    limit: int | None = option("N", "The most rows to ask for in each set.", min=1),
    config: Path | None = common("config"),
    force: bool = common("force"),
    **flags: Any,
) -> None:
    """Have a model write a locale's cases from your scenario.

    Rows that fail a check are dropped and counted. The same command goes on where it stopped.
    """
    from pivot.analysis.wording import counted
    from pivot.authoring.draft import dropped_text
    from pivot.inputs.cases import DEFAULT_SETS

    settings = settings_from(flags | {"scenario": scenario, "model": model, "config": config})
    tags = [part for given in locale or settings.locales for part in given.split(",")]
    if not tags:
        raise PivotError("No locale is named. Give --locale, such as vi or pt-BR, or set `locales` in pivot.yaml.")
    with following("The replies so far are cached, and the same command goes on.") as hooks:
        result = pivot.draft(
            settings, tags, output or "cases", sets=sets or DEFAULT_SETS, limit=limit, hooks=hooks, force=force
        )
    if result.unwritten:
        note(f"{counted(result.unwritten, 'row')} still to write, so no file is written. Run the command again.")
        raise Exit(INCOMPLETE)
    for one in result.sets:
        name = f"{one.locale}/{one.name}" if tags[1:] else one.name
        dropped = f" Dropped: {dropped_text(one.dropped)}." if one.dropped else ""
        say(f"{name}: kept {len(one.cases)} of {len(one.cases) + sum(one.dropped.values())}.{dropped}")
    locales = list(dict.fromkeys(case.locale for case in result.cases))
    if result.files:
        # --cases would drop the sets that pivot.yaml names, so it is given only for files that those do not include.
        included = all({path, *path.parents}.intersection(settings.case_files) for path in result.files)
        words = [] if included else [word for path in result.files for word in ("--cases", str(path))]
        words += [word for tag in locales for word in ("--locale", tag)]
        words += [*(["--scenario", str(scenario)] if scenario else []), *(["--config", str(config)] if config else [])]
        note(
            f"Wrote {counted(len(result.cases), 'model-written case')} to {', '.join(map(str, result.files))}.\n"
            "Read them, and have a native speaker correct them before a decision. "
            f"To run them:\n  pivot run {shlex.join(words)}"
        )
    if empty := next((one.locale for one in result.sets if one.locale not in locales), None):
        raise PivotError(f"No row in {empty} could be used. Try a model that writes {empty} better.")


def brief(
    locale: str = Argument(metavar="TAG", help="The locale to write cases in, such as vi or pt-BR."),
    scenario: Path | None = _SCENARIO,
    config: Path | None = common("config"),
    output: Path | None = option("FILE", "The workbook. Default: brief-TAG.xlsx.", "--output", "-o"),
    force: bool = common("force"),
) -> None:
    """Write a workbook in which a native speaker writes a locale's cases."""
    from pivot.authoring.brief import write_brief
    from pivot.inputs.arrangements import load_scenario
    from pivot.languages.tags import normalize_locale

    tag, settings = normalize_locale(locale), pivot.load_settings(config, scenario=scenario)
    path = output or Path(f"brief-{tag}.xlsx")
    write_brief(tag, path, load_scenario(settings.scenario, encoding=settings.encoding), force=force)
    about = settings.scenario or "the bundled shop"
    say(f"Wrote {path}, about {about}. Once it is filled in, check it with: pivot validate {path}")


def validate(
    paths: list[Path] | None = Argument(
        None, metavar="PATH...", help="Files or folders. Default: pivot.yaml and what it names."
    ),
    strict: bool = switch("--strict", "Exit 2 on warnings too."),
    max_rate: float | None = share_flag("The limit that each locale needs enough cases for."),
    locale: str | None = option("TAG", "The locale of case files that state none."),
    encoding: str | None = common("encoding"),
) -> None:
    """Check case, scenario, arrangement and settings files, without a model call."""
    from pivot.analysis.wording import counted
    from pivot.config import CONFIG_FILE

    if not paths and not CONFIG_FILE.is_file():
        raise PivotError(f"There is no {CONFIG_FILE} here. Name the files or folders to check.")
    found = pivot.validate(paths or [CONFIG_FILE], encoding=encoding, max_rate=max_rate, locale=locale)
    for notice in found.notices:
        note(notice)
    for file in found.files:
        details = [counted(file.cases, "case") if file.kind == "cases" else file.kind]
        details += [f"{name} {value}" for name, value in (("version", file.version), ("hash", file.hash)) if value]
        if file.kind != "cases" or file.cases:
            say(f"{file.path}: {', '.join(details)}")
    for problem in found.problems:
        say(str(problem))
    totals = f"{counted(len(found.errors), 'error')}, {counted(len(found.warnings), 'warning')}"
    say(f"Checked {counted(len(found.files), 'file')}: {totals}.")
    if found.errors or (strict and found.warnings):
        raise Exit(2)
