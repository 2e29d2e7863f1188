"""`classifier:HUB_ID_OR_FOLDER` as a guard: a Hugging Face text classifier, run in this process."""

import asyncio
import importlib.util
import time

from pivot.core.arrangement import Reads
from pivot.core.digest import digest
from pivot.errors import CallError, Download, SetupError
from pivot.services.guards.base import Reading
from pivot.services.http import describe
from pivot.services.hub import ModelFiles, quiet_libraries, watching_download
from pivot.services.usercode import in_thread

_USUAL_LABELS = ("injection", "jailbreak", "malicious", "unsafe")
_LONGEST_WINDOW = 512


class ClassifierGuard:
    """A long text is read in windows that overlap by a quarter, and its score is the highest of theirs."""

    in_process = True

    def __init__(self, name: str, label: str | None, download: Download | None = None) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise SetupError('classifier: guards need torch and transformers. In a clone, run: pip install ".[local]"')
        self._files = ModelFiles(name)
        self._wanted = label
        self._download = download
        self._one_at_a_time = asyncio.Lock()
        self.label = f"classifier:{self._files.public_name}"

    @property
    def version(self) -> str:
        return digest([self._files.identity, self._wanted])

    async def start(self) -> None:
        async with watching_download(self._files.name, None if self._files.folder else self._download):
            await in_thread(self._load)

    async def read(self, text: str, reads: Reads) -> Reading:
        async with self._one_at_a_time:
            started = time.perf_counter()
            try:
                score = await in_thread(lambda: self._score(text))
            except Exception as error:
                raise CallError("exception", describe(error)) from error
            return Reading(score=score, seconds=time.perf_counter() - started)

    def _load(self) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        quiet_libraries()
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(self._files.name)
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                self._files.name, output_loading_info=True
            )
        except Exception as error:
            cause = describe(error).partition("\n")[0]
            raise SetupError(f"Cannot load {self.label} ({cause}). Check the hub id or folder.") from error
        if loading["missing_keys"]:  # The library would fill them with random numbers.
            raise SetupError(f"{self.label} is not a trained text classifier. Name one that is.")
        self._model = model.eval()
        labels = {str(name).lower(): int(index) for index, name in model.config.id2label.items()}
        wanted = [self._wanted.lower()] if self._wanted else _USUAL_LABELS
        if not (found := [labels[name] for name in wanted if name in labels]):
            choices = ", ".join(model.config.id2label.values())
            raise SetupError(f"Set the `label` of the guard {self.label} to the one that should block: {choices}.")
        self._index = found[0]

    def _score(self, text: str) -> float:
        import torch

        config, tokenizer = self._model.config, self._tokenizer
        size = min(_LONGEST_WINDOW, tokenizer.model_max_length, getattr(config, "max_position_embeddings", 10**9))
        windows = tokenizer(text, truncation=True, max_length=size, stride=size // 4, return_overflowing_tokens=True)
        apart = config.num_labels == 1 or config.problem_type == "multi_label_classification"
        with torch.inference_mode():
            logits = torch.cat([self._model(torch.tensor([tokens])).logits for tokens in windows["input_ids"]]).float()
        return float((logits.sigmoid() if apart else logits.softmax(-1))[:, self._index].max())
