"""What every user of a Hugging Face model needs: its files, its identity, and loading that keeps quiet."""

import contextlib
import functools
import hashlib
import importlib.util
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pivot.core.digest import digest
from pivot.errors import Download, SetupError
from pivot.services.http import describe

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # In the order in which transformers looks for them.
_one_at_a_time = threading.Lock()  # transformers changes torch's global settings while it loads a model.


class ModelFiles:
    """A model that is named by its hub id or by its folder. `kind` is the prefix of its spec."""

    def __init__(self, kind: str, name: str, download: Download | None = None) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise SetupError(f'{kind}: needs torch and transformers. In a clone, run: pip install ".[local]"')
        self.folder = Path(name).expanduser() if Path(name).expanduser().is_dir() else None
        self.name = str(self.folder or name)
        self.label = f"{kind}:{self.folder.resolve().name if self.folder else name}"
        self.pinned = not self.file("adapter_config.json")
        """`identity` covers all of its weights. A fine-tuned adapter names further ones, which lie elsewhere."""
        self._revision: str | None = None
        self._download = download

    @property
    def revision(self) -> str | None:
        """The hub commit that was opened, or else the one that is on disk."""
        config = None if self.folder else self.file("config.json")
        return self._revision or (config.parent.name if config else None)

    @property
    def identity(self) -> dict[str, object]:
        """The hub revision, or the sizes and times of a folder's files.

        Archives, images and `cp -p` set a file's time, which then says nothing. Such a file is read in full.
        """
        if not self.folder:
            return {"revision": self.revision}
        paths = [*self.folder.iterdir(), *self.folder.glob("additional_chat_templates/*")]
        files = {path: path.stat() for path in sorted(paths) if path.is_file()}
        retimed = tuple((path, stat.st_ctime) for path, stat in files.items() if abs(stat.st_ctime - stat.st_mtime) > 1)
        listed = [(path.name, stat.st_size, stat.st_mtime_ns) for path, stat in files.items()]
        return {"files": listed, "content": _content(retimed)} if retimed else {"files": listed}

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

    def open(self, *, offline: bool = False) -> tuple[Any, Any]:
        """Its configuration and its tokenizer, but no weights. This fixes the revision that `weights` loads."""
        with self.loading():
            from transformers import AutoConfig, AutoTokenizer

            config = AutoConfig.from_pretrained(self.name, trust_remote_code=False, local_files_only=offline)
            self._revision = self.revision
            options = {"revision": self._revision, "trust_remote_code": False, "local_files_only": offline}
            return config, AutoTokenizer.from_pretrained(self.name, **options)

    def weights(self, auto_class: Any, **options: Any) -> Any:
        """The model, made by one of transformers' classes. Call it inside `loading`."""
        from huggingface_hub import snapshot_download

        # transformers would fetch the same files, but can only show that with a bar of its own.
        for pattern in _WEIGHTS if self._download and not self.folder else ():
            wanted, bar = [pattern, "config.json"], _bar_class(self.name, self._download)
            folder = snapshot_download(self.name, revision=self._revision, allow_patterns=wanted, tqdm_class=bar)
            if any(Path(folder).glob(pattern)):
                break
        return auto_class.from_pretrained(self.name, revision=self._revision, trust_remote_code=False, **options)

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """The libraries keep quiet in this block, unless the user has set their verbosity. A failure is explained."""
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # Or the hub is asked to convert old weights.
        try:
            with _one_at_a_time:
                from transformers.utils import logging

                if "TRANSFORMERS_VERBOSITY" not in os.environ:
                    logging.set_verbosity_error()
                    logging.disable_progress_bar()
                yield
        except SetupError:
            raise
        except Exception as error:
            raise SetupError(
                f"Cannot load {self.label} ({describe(error).splitlines()[0]}). "
                "Check the hub id or folder, the network, and HF_TOKEN for a gated model."
            ) from error


def fingerprint(files: Iterable[Path]) -> str:
    """A hash of the files' names and bytes, so that a swap is seen whatever a version number says."""
    hashes = []
    for path in files:
        try:
            with path.open("rb") as file:
                hashes.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
        except OSError as error:
            raise SetupError(f"Cannot read the model's file {path} ({error.strerror}). Install it again.") from error
    return digest(sorted(hashes))


@functools.cache
def _content(files: tuple[tuple[Path, float], ...]) -> str:
    """Each file comes with the time of its last change, so it is read again only after another."""
    return fingerprint(path for path, _ in files)


def hub_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def bytes_on_disk(name: str) -> int:
    """How much of a hub model has been downloaded, unfinished files included."""
    paths = (hub_folder() / f"models--{name.replace('/', '--')}").rglob("*")
    return sum(path.stat().st_size for path in paths if path.is_file() and not path.is_symlink())


def _bar_class(model: str, download: Any) -> Any:
    """A progress bar for huggingface_hub that draws nothing, and tells `download` of the bytes that have arrived."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self._is_total = options.get("name") == "huggingface_hub.snapshot_download"

        def update(self, n: float = 1) -> None:
            self.n += n
            if self._is_total:
                download(model, int(self.n), self.total or None)

    return Bar
