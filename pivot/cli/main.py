"""The `pivot` command: registers the commands, and turns failures into messages and exit statuses."""

import gc
import io
import os
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from pivot.cli import cases, labels, results, runs
from pivot.cli.console import note
from pivot.cli.flags import HEADING_OF_FLAG, Command, option
from pivot.errors import PivotError
from pivot.version import __version__

_COMMANDS: dict[str, tuple[Command, ...]] = {
    "Start here": (runs.demo, cases.init, runs.run, results.report, results.gate),
    "Look closer": (results.show_, runs.check, runs.rescore, runs.explore),
    "Compare and plan": (results.compare, runs.sweep, runs.drift, results.power),
    "Write cases": (cases.import_, cases.draft, cases.brief, cases.validate),
    "Check the scorer": (labels.review, labels.calibrate),
}
_OBJECTS_PER_COLLECTION = 50_000  # Python's default of 700 has a run spend a seventh of its time collecting garbage.


def _name(command: Command) -> str:
    return command.__name__.rstrip("_")


class _CommandsByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, commands in _COMMANDS.items():
            with formatter.section(heading):
                names = map(_name, commands)
                formatter.write_dl([(f"{name:9}", self.commands[name].get_short_help_str(120)) for name in names])


class _FlagsByJob(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {heading: [] for heading in (*HEADING_OF_FLAG.values(), "Other")}
        for flag in self.get_params(ctx):
            if row := flag.get_help_record(ctx):
                rows[HEADING_OF_FLAG.get(flag.name or "", "Other")].append(row)
        for heading in filter(rows.get, rows):
            with formatter.section(heading):
                formatter.write_dl(rows[heading])


app = typer.Typer(
    cls=_CommandsByJob,
    help="Measure whether translating customers' text to English lets more prompt injections through.",
    epilog="Exit status: 0 done or passed, 1 gate failed, 2 bad input or set-up, 3 incomplete or inconclusive, "
    "130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for _commands in _COMMANDS.values():
    for _command in _commands:
        _many_flags = _command in (runs.run, runs.check, runs.sweep)
        app.command(_name(_command), cls=_FlagsByJob if _many_flags else None)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pivot {__version__}")
        raise typer.Exit


@app.callback()
def _options(version: bool = option("", "Print the version.", "--version", callback=_print_version)) -> None:
    pass


def main() -> None:
    """Run the command line, and exit with its status."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="pivot")
    except PivotError as error:
        note(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        note(f"Error: {error.filename or 'a file'}: {error.strerror or error}. Check the path and the free space.")
        sys.exit(2)
    except Exception as error:
        # Left alone, Python would exit 1, which CI reads as a failed gate, and might print a key.
        if os.environ.get("PIVOT_DEBUG"):
            raise
        from pivot.core.secrets import clean

        note(clean(f"Error: pivot met a fault of its own: {type(error).__name__}: {error}"))
        note("Stored trials are kept. Set PIVOT_DEBUG=1 for a traceback, and please report it.")
        sys.exit(2)
