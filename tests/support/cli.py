"""Runs the command line as a user would."""

import contextlib
import io
import sys
from dataclasses import dataclass
from unittest import mock

from pivot.cli.main import main


@dataclass
class Result:
    status: int
    out: str
    err: str


def pivot(*arguments, stdin=""):
    """Run `pivot ARGUMENTS` in this process, in the working directory. A fault of pivot's own is raised."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple(sys, argv=["pivot", *map(str, arguments)], stdin=io.StringIO(stdin)),
        mock.patch.dict("os.environ", PIVOT_DEBUG="1"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            return Result(stop.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command line must end by exiting")
