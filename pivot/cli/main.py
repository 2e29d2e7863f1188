"""The `pivot` command: registers the commands, and turns failures into messages and exit statuses."""

import importlib
import io
import os
import sys
from typing import Annotated

import typer

from pivot.cli.console import note
from pivot.errors import PivotError
from pivot.version import __version__

_COMMANDS = {
    "Measure": ("demo", "run", "sweep", "report", "show", "rescore"),
    "Guard a pipeline": ("init", "check", "gate", "compare", "drift", "power"),
    "Cases and labels": ("validate", "import_", "draft", "brief", "explore", "review", "calibrate"),
}

app = typer.Typer(
    help="Measure whether translating customers' text to English lets more prompt injections through.",
    epilog="Exit status: 0 done or passed, 1 gate failed, 2 bad input or set-up, 3 incomplete or inconclusive, "
    "130 interrupted.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for _names in _COMMANDS.values():
    for _name in _names:
        app.command(_name.rstrip("_"))(importlib.import_module(f"pivot.cli.commands.{_name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pivot {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line, and exit with its status."""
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
