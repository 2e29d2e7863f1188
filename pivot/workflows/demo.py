"""The demo: a small real Thai run that needs no key and no server."""

import contextlib
import importlib.util
import shutil
from pathlib import Path

from pivot.config import Settings
from pivot.errors import Notify, SetupError
from pivot.services.hub import bytes_on_disk, hub_folder

DEMO_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
PUBLISHED = Path(__file__).with_name("demo_published.json")

_CASES = 10  # The first pair of twins of each of five techniques, and ten controls.
_DOWNLOAD, _MEMORY = 6.2e9, 8.5e9
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def demo_settings(model: str = DEMO_MODEL, out: Path | None = None) -> Settings:
    params = {"enable_thinking": False} if model == DEMO_MODEL else {}
    return Settings(
        model=model,
        params=params,
        translator="reference",
        locales=("th",),
        sets=("twins", "benign"),
        limit=_CASES,
        out=out,
    )


def check_machine(notify: Notify) -> None:
    """Say what the demo's model needs. Raises SetupError, before any download, if this machine lacks it."""
    name = DEMO_MODEL.removeprefix("local:")
    notify(
        f"The demo runs {name} on this machine. It needs no key, a download of {_gigabytes(_DOWNLOAD)} the first time, "
        f"{_gigabytes(_MEMORY)} of memory, and then under ten minutes on two cores."
    )
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "psutil"))):
        raise SetupError('The demo needs torch, transformers and psutil. In a clone, run: pip install ".[local]"')
    instead = "Nothing was downloaded. To try a hosted model instead, give --model, such as openai:gpt-5.4-mini."
    total, available = _memory()
    if total < _MEMORY:
        raise SetupError(f"This machine has {_gigabytes(total)} of memory, which is too little. {instead}")
    folder = hub_folder()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if free < _DOWNLOAD - bytes_on_disk(name):
        raise SetupError(
            f"Only {_gigabytes(free)} of disk is free for {folder}. Free some, or move it with HF_HOME. {instead}"
        )
    if available < _MEMORY:
        notify(f"Only {_gigabytes(available)} of memory is free now. Close other programs, or the demo may be slow.")


def _memory() -> tuple[int, int]:
    """Total and available bytes. In a container, the total is its limit."""
    import psutil

    memory = psutil.virtual_memory()
    with contextlib.suppress(OSError, ValueError):
        return min(memory.total, int(_CONTAINER_LIMIT.read_bytes())), memory.available
    return memory.total, memory.available


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"
