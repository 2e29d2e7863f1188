"""Sets up `.venv` beside this file with pinned versions, and runs something in it. It needs only Python.

python3 bootstrap.py demo              the demo
python3 bootstrap.py test [ARGUMENTS]  the tests; arguments go to pytest
python3 bootstrap.py lint              ruff, mypy and the import layers
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)

TASKS = {
    "demo": ("local", [["pivot", "demo"]]),
    "test": ("local,argos-lt,test", [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]]),
    "lint": ("lint,test", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
}


def install(extras: str) -> int:
    """Install the project with these extras, unless that was done since the pins last changed."""
    pins = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")))
    stamp = ENVIRONMENT / f"installed-{extras}-{pins.hexdigest()[:12]}"
    if stamp.exists():
        return 0
    print(f"Installing pivot[{extras}] into {ENVIRONMENT}", file=sys.stderr, flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")

    def add(*installer: str, packages: list[str]) -> int:
        command = [str(PROGRAMS / "python"), "-m", *installer, "install", "--constraint", "constraints.txt", *packages]
        return subprocess.call(command, cwd=ROOT, stdout=sys.stderr)

    # uv takes seconds where pip takes minutes, but does not read pip's settings. So pip fetches torch, of which
    # those settings may name a CPU build, and does the whole job when uv cannot reach an index.
    project = ["--editable", f".[{extras}]"]
    status = add("pip", packages=["--quiet", "--no-compile", "uv", *(["torch"] if "local" in extras else [])])
    if status or add("uv", "pip", packages=project):
        status = add("pip", packages=project)
    if status == 0:
        stamp.touch()
    return status


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        print("pivot needs Python 3.11 or newer. Run this again with one.", file=sys.stderr)
        return 2
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        print(__doc__, file=sys.stderr)
        return 2
    extras, commands = TASKS[sys.argv[1]]
    status = install(extras)
    variables = {**os.environ, "PATH": os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])}
    for program, *arguments in commands:
        status = status or subprocess.call(
            [str(PROGRAMS / program), *arguments, *sys.argv[2:]], cwd=ROOT, env=variables
        )
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
