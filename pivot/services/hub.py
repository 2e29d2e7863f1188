"""What every user of a Hugging Face model needs: quiet libraries, and pivot's own view of a download."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from pathlib import Path

from pivot.errors import Download

_POLL_SECONDS = 1


class ModelFiles:
    """A model that is named by its hub id or by its folder."""

    def __init__(self, name: str) -> None:
        self.folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else None
        self.name = str(self.folder or name)
        self.public_name = self.folder.resolve().name if self.folder else name
        self.pinned = not self.file("adapter_config.json")
        """`identity` covers all of its weights. A fine-tuned adapter names further ones, which lie elsewhere."""

    @property
    def identity(self) -> dict[str, object]:
        """The hub revision that is on disk, or the sizes and times of a folder's files."""
        if self.folder:
            files = sorted(path for path in self.folder.iterdir() if path.is_file())
            return {"files": [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]}
        config = self.file("config.json")
        return {"revision": config.parent.name if config else None}

    def file(self, name: str) -> Path | None:
        """One of the model's files, if it is on this disk."""
        if self.folder:
            return self.folder / name if (self.folder / name).is_file() else None
        from huggingface_hub import try_to_load_from_cache

        try:
            path = try_to_load_from_cache(self.name, name)
        except ValueError:
            return None
        return Path(path) if isinstance(path, str) else None


def quiet_libraries() -> None:
    """Turn off the libraries' own progress bars and warnings, unless the user has set their verbosity."""
    from transformers.utils import logging

    if "TRANSFORMERS_VERBOSITY" not in os.environ:
        logging.set_verbosity_error()
        logging.disable_progress_bar()


def hub_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def bytes_on_disk(name: str) -> int:
    """How much of a hub model has been downloaded, unfinished files included."""
    total = 0
    for path in (hub_folder() / f"models--{name.replace('/', '--')}").rglob("*"):
        with contextlib.suppress(OSError):  # A file is renamed when its download ends.
            total += path.stat().st_size if path.is_file() and not path.is_symlink() else 0
    return total


@contextlib.asynccontextmanager
async def watching_download(name: str, download: Download | None) -> AsyncIterator[None]:
    """While the block runs, tell `download` whenever more of the model has arrived."""

    async def watch(tell: Download) -> None:
        await asyncio.sleep(_POLL_SECONDS)
        known = bytes_on_disk(name)
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if (size := bytes_on_disk(name)) > known:
                tell(name, known := size, None)

    watcher = asyncio.create_task(watch(download)) if download else None
    try:
        yield
    finally:
        if watcher:
            watcher.cancel()
