"""`seq2seq:HUB_ID_OR_FOLDER`: a Marian, NLLB, M2M100 or T5 model, run in this process with transformers."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import regex
from babel import Locale, UnknownLocaleError

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.languages.tags import is_english, language_name, language_of
from pivot.services.http import describe
from pivot.services.hub import ModelFiles, fingerprint
from pivot.services.translators.base import Batcher, Pair, Route, Translated, Translator, TranslatorOptions
from pivot.services.translators.codes import find_code, require_codes, unsupported
from pivot.services.usercode import in_thread

_BATCH = 16
_MAX_TOKENS = 512
_UNKNOWN_LETTERS = 0.2
# A sentence also ends at a line break and at a Chinese full stop, which sentencex can miss.
_BREAK = regex.compile(r"(?<=\n)|(?<=[。！？])(?![。！？\p{Pe}\p{Pf}])")
# sentencex is shown only plain spaces, and no opening mark, since it would keep a whole quotation in one piece.
_OPENING_MARK = regex.compile(r"""(?<!\w)["'\p{Pi}\p{Ps}](?=\S)""")
# Thai and Lao end a sentence with a space, and also put one around numbers, Latin words and the repetition sign.
_SPACE_BREAK = regex.compile(r"(?<=[\p{Thai}\p{Lao}](?<![๐-๙ๆ]) +)(?=[\p{Thai}\p{Lao}])(?![๐-๙ๆฯໆ])")
_SHORTEST_SENTENCE = 15  # A shorter stretch between two spaces is a word of a list, or a name.


@dataclass(frozen=True, slots=True)
class Direction:
    """What makes a model translate one pair."""

    prefix: str = ""
    """Goes before the text."""
    source_code: str | None = None
    """The tokenizer's `src_lang`."""
    first_token: int | None = None
    """The target's language token, which the output is made to start with."""
    notice: str = ""


def find_direction(label: str, model_type: str, tokenizer: Any, source: str, target: str) -> Direction:
    """Raises UnsupportedLocaleError where the model's tokenizer shows that it lacks a language or a script."""
    if model_type == "marian":
        return _marian(label, tokenizer, source, target)
    if model_type in ("m2m_100", "nllb-moe"):
        # M2M100 has a table of codes; NLLB has tokens such as spa_Latn.
        ids = getattr(tokenizer, "lang_code_to_id", None) or _tokens(tokenizer, r"([a-z]{3}_[A-Z][a-z]{3})")
        first, second = require_codes(label, source, target, ids, ids)
        return Direction(source_code=first, first_token=ids[second])
    if model_type in ("t5", "mt5", "umt5"):
        # MADLAD-400 is a T5 model that is told only the target, by a token such as <2en>.
        if codes := list(_tokens(tokenizer, r"▁?<2([a-z]{2,3}(?:_[A-Z][A-Za-z]{1,3})?)>")):
            return Direction(f"<2{require_codes(label, source, target, codes, codes)[1]}> ")
        _require_letters(label, tokenizer, source, target)
        prefix = f"translate {language_name(source)} to {language_name(target)}: "
        return Direction(prefix, notice=_unlisted(label, source, target))
    raise SetupError(
        f"{label} is a model of type {model_type}. seq2seq: runs Marian, NLLB, M2M100 and T5 models; "
        "for a chat model, write local: instead."
    )


def unknown_share(tokenizer: Any, text: str) -> float:
    """The share of the text's letters that the model has no token for."""
    letters = [character for character in text if character.isalpha()]
    unknown = {
        letter
        for letter in set(letters)
        if tokenizer.unk_token_id in tokenizer(letter, add_special_tokens=False)["input_ids"]
    }
    return sum(letter in unknown for letter in letters) / max(len(letters), 1)


def _marian(label: str, tokenizer: Any, source: str, target: str) -> Direction:
    reads = _single_languages(tokenizer.source_lang)
    tokens = _tokens(tokenizer, r">>(\w+)<<")
    writes = list(tokens) or _single_languages(tokenizer.target_lang)
    first = find_code(source, reads or [language_of(source), "zh-Hant"])
    second = find_code(target, writes or [language_of(target), "zh-Hant"])
    if first is None or second is None:
        hint = (
            f"It translates {tokenizer.source_lang} to {tokenizer.target_lang}. For one model a pair, "
            "put {source} and {target} in the name, as in seq2seq:Helsinki-NLP/opus-mt-{source}-{target}."
        )
        codes = (reads or [language_of(source)]) if first is None else (writes or [language_of(target)])
        raise unsupported(label, source, target, codes, hint)
    # The tokenizer takes a leading >>…<< for a language token, even in the user's text, unless a space comes first.
    prefix = f">>{second}<< " if tokens else " "
    return Direction(prefix, notice="" if reads and writes else _unlisted(label, source, target))


def _single_languages(declared: str | None) -> list[str]:
    """The languages that a Marian model names; none where it names a group, such as `mul` or `ROMANCE`."""
    codes = (declared or "").split("+")
    named = [str(code) for code in Locale("en").languages if code != "mul"]
    if not all(code.islower() and find_code(code, named) for code in codes):
        return []
    return [*codes, "zh-Hant"] if find_code("zh", codes) else codes


def _require_letters(label: str, tokenizer: Any, source: str, target: str) -> None:
    locale = target if is_english(source) else source
    try:
        own_name = Locale.parse(locale, sep="-").get_language_name() or ""
    except (UnknownLocaleError, ValueError):
        return
    if unknown_share(tokenizer, own_name) > 0.5:
        raise unsupported(label, source, target, hint=f"Its vocabulary lacks the script of {language_name(locale)}.")


def _tokens(tokenizer: Any, pattern: str) -> dict[str, int]:
    matches = re.compile(pattern).fullmatch
    return {match[1]: number for token, number in tokenizer.get_vocab().items() if (match := matches(token))}


def _unlisted(label: str, source: str, target: str) -> str:
    return f"{label} does not list its languages. Read some of its {source} to {target} translations with `pivot show`."


class _Model:
    """One model of a translator. Its weights are loaded for the first text."""

    def __init__(self, files: ModelFiles, *, offline: bool) -> None:
        self._files = files
        self._weights: Any = None
        self.config, self.tokenizer = files.open(offline=offline)
        if not self.config.is_encoder_decoder:
            raise SetupError(f"{files.name} is no sequence-to-sequence model. For a chat model, write local: instead.")
        if files.folder:
            revision = "files " + fingerprint(filter(Path.is_file, files.folder.iterdir()))
        else:
            revision = f"revision {str(files.revision)[:12]}"
        libraries = " ".join(f"{name} {metadata.version(name)}" for name in ("transformers", "sentencex"))
        self.route = Route(f"{libraries} {revision}", pinned=files.pinned)

    def translate(self, direction: Direction, sentences: list[str]) -> list[Translated]:
        tokenizer = self.tokenizer
        model = self._weights = self._weights or self._load()
        room = min(_MAX_TOKENS, getattr(self.config, "max_position_embeddings", _MAX_TOKENS))
        try:
            if direction.source_code:
                tokenizer.src_lang = direction.source_code
            prompts = [direction.prefix + sentence for sentence in sentences]
            inputs = tokenizer(
                prompts, padding=True, truncation=True, max_length=room, split_special_tokens=True, return_tensors="pt"
            )
            lengths = inputs["attention_mask"].sum(dim=1).tolist()
            forced = {} if direction.first_token is None else {"forced_bos_token_id": direction.first_token}
            # Marian forces an end token when room runs out, which would hide the cut.
            rows = model.generate(
                **inputs.to(model.device), max_length=room, do_sample=False, forced_eos_token_id=None, **forced
            ).tolist()
        except (RuntimeError, ValueError, IndexError) as error:
            raise CallError("exception", describe(error)) from error
        results = []
        for sentence, length, row in zip(sentences, lengths, rows, strict=True):
            written = row[1 + len(forced) :]
            text = tokenizer.decode(written, skip_special_tokens=True).strip()
            finished = bool(text) and tokenizer.eos_token_id in written
            read = length < room and unknown_share(tokenizer, sentence) <= _UNKNOWN_LETTERS
            results.append(Translated(text, cut=not (read and finished)))
        return results

    def _load(self) -> Any:
        with self._files.loading():
            import torch
            from transformers import AutoModelForSeq2SeqLM

            device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
            return self._files.weights(AutoModelForSeq2SeqLM, dtype=torch.float32).to(device)


class Seq2Seq(Translator):
    """These models are trained on single sentences, and drop some when given several. So each is sent alone."""

    in_process = True

    def __init__(self, name: str, options: TranslatorOptions) -> None:
        self._name = name
        self._is_folder = name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).is_dir()
        self.label = f"seq2seq:{Path(name).resolve().name if self._is_folder else name}"
        self._options = options
        self._models: dict[str, _Model] = {}
        self._work: dict[Pair, Callable[[list[str]], list[Translated]]] = {}
        self._batcher = Batcher(lambda texts, pair: in_thread(partial(self._work[pair], texts)), _BATCH)

    async def prepare(self, source: str, target: str) -> Route:
        name = self._name.replace("{source}", language_of(source)).replace("{target}", language_of(target))
        if name not in self._models:
            files = ModelFiles("seq2seq", name, self._options.download)
            if not self._options.install and not self._is_folder and not files.revision:
                return Route("not downloaded", f"{name} is not downloaded yet. A real run will fetch it.")
            self._models[name] = await in_thread(partial(_Model, files, offline=not self._options.install))
        model = self._models[name]
        direction = await in_thread(
            partial(find_direction, self.label, model.config.model_type, model.tokenizer, source, target)
        )
        self._work[source, target] = partial(model.translate, direction)
        return replace(model.route, notice=direction.notice)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        async def one(piece: str) -> Translated:
            if not (sentence := piece.strip()):
                return Translated(piece)
            result = await self._batcher.translate(sentence, (source, target))
            before, _, after = piece.partition(sentence)
            return replace(result, text=before + result.text + after)

        joined, done = "", await asyncio.gather(*map(one, split_sentences(clean(text), source)))
        for part in done:  # Chinese and Japanese put no space between sentences, which the translation may need.
            joined += f" {part.text}" if joined[-1:].strip() and part.text[:1].strip() else part.text
        return Translated(joined, cut=any(part.cut for part in done))

    async def close(self) -> None:
        self._models.clear()
        self._work.clear()


def split_sentences(text: str, locale: str) -> list[str]:
    """The text in pieces that hold at most one sentence each. Joined, they are the text again."""
    pieces: list[str] = []
    for sentence in (sentence for line in _BREAK.split(text) for sentence in _segmented(line, language_of(locale))):
        first, *rest = _SPACE_BREAK.split(sentence)
        pieces.append(first)
        for piece in rest:
            if len(pieces[-1]) <= _SHORTEST_SENTENCE:
                pieces[-1] += piece
            else:
                pieces.append(piece)
    return pieces


def _segmented(line: str, language: str) -> list[str]:
    from sentencex import segment

    shown = regex.sub(r"\s", " ", _OPENING_MARK.sub("*", line))
    cuts = pairwise(accumulate(map(len, segment(language, shown))))
    # A piece with no word in it, such as a closing bracket, stays with the sentence before it.
    starts = [start for start, end in cuts if regex.search(r"\w", line[start:end])]
    return [line[start:end] for start, end in pairwise([0, *starts, len(line)]) if start < end]
