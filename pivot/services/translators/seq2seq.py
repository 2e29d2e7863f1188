"""How each family of sequence-to-sequence models is told the two languages."""

import asyncio
import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import regex
from babel import Locale, UnknownLocaleError

from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.languages.tags import is_english, language_name, language_of
from pivot.services.http import describe
from pivot.services.hub import quiet_libraries, watching_download
from pivot.services.translators.base import Batcher, Pair, Route, Translated, TranslatorOptions, fingerprint
from pivot.services.translators.codes import find_code, require_codes, unsupported
from pivot.services.usercode import in_thread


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


_BATCH = 16
_MAX_TOKENS = 512
_UNKNOWN_LETTERS = 0.2
# These models are trained on single sentences, and drop some when given several. "Dr." and "J." do not end one.
_BREAK = regex.compile(r"(\s*\n\s*|(?<=[!?؟।]|\w{4}\.)\s+|(?<=[。！？])\s*)")
# Thai and Lao end a sentence with a space, and also put one around numbers, Latin words and the repetition sign.
_SPACE_BREAK = regex.compile(r"((?<=[\p{Thai}\p{Lao}])(?<![๐-๙ๆ]) +(?=[\p{Thai}\p{Lao}])(?![๐-๙ๆฯໆ]))")
_SHORTEST_SENTENCE = 15  # A shorter stretch between two spaces is a word of a list, or a name.


@dataclass(frozen=True, slots=True)
class _Loaded:
    config: Any
    tokenizer: Any
    model: Any
    """None in a dry run."""
    version: str


class Seq2Seq:
    in_process = True

    def __init__(self, name: str, options: TranslatorOptions) -> None:
        self._name = name
        self._is_folder = name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).is_dir()
        self.label = f"seq2seq:{Path(name).resolve().name if self._is_folder else name}"
        self._install = options.install
        self._download = options.download
        self._loaded: dict[str, _Loaded | None] = {}
        self._directions: dict[Pair, tuple[_Loaded, Direction]] = {}
        self._batcher = Batcher(
            lambda texts, pair: in_thread(partial(_generate, texts, *self._directions[pair])), _BATCH
        )
        self._turn = asyncio.Lock()

    async def prepare(self, source: str, target: str) -> Route:
        name = self._name.replace("{source}", language_of(source)).replace("{target}", language_of(target))
        async with self._turn:
            if name not in self._loaded:
                async with watching_download(name, None if self._is_folder else self._download):
                    self._loaded[name] = await in_thread(partial(_load, name, self._is_folder, self._install))
            loaded = self._loaded[name]
            if loaded is None:
                return Route("not downloaded", f"{name} is not downloaded yet. A real run will fetch it.")
            direction = await in_thread(
                partial(find_direction, self.label, loaded.config.model_type, loaded.tokenizer, source, target)
            )
        self._directions[source, target] = loaded, direction
        # Thai and Lao were once sent unsplit, and MADLAD the wrong prefix. Those cached texts must not be used.
        rules = " split at spaces" * (language_of(source) in ("th", "lo")) + " tagged" * direction.prefix.startswith(
            "<2"
        )
        return Route(loaded.version + rules, direction.notice, pinned=True)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        async def one(part: str) -> Translated:
            return await self._batcher.translate(part, (source, target)) if part.strip() else Translated(part)

        parts = _sentences(clean(text))
        done = await asyncio.gather(*map(one, parts))
        # Chinese and Japanese put no space between sentences, which the translation may need.
        gaps = [index % 2 and not part and parts[index + 1] for index, part in enumerate(parts)]
        joined = "".join(" " if gap else part.text for gap, part in zip(gaps, done, strict=True))
        return Translated(joined, cut=any(part.cut for part in done))

    async def close(self) -> None:
        await self._batcher.close()
        self._loaded.clear()
        self._directions.clear()


def _sentences(text: str) -> list[str]:
    """Sentences and the gaps between them, in turn."""
    parts: list[str] = []
    for index, part in enumerate(_BREAK.split(text)):
        first, *rest = [part] if index % 2 else _SPACE_BREAK.split(part)
        parts.append(first)
        for gap, piece in zip(rest[::2], rest[1::2], strict=True):
            if len(parts[-1]) < _SHORTEST_SENTENCE:
                parts[-1] += gap + piece
            else:
                parts += [gap, piece]
    return parts


def _load(name: str, is_folder: bool, install: bool) -> _Loaded | None:
    """The model, with no code from its repository. None in a dry run that would have to download it."""
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # Or transformers asks the hub to convert old weights.
    try:
        import torch
        import transformers
    except ImportError as error:
        raise SetupError(
            f"seq2seq: needs torch and transformers ({error}). "
            'In a clone of this project, run `pip install ".[local]"`.'
        ) from error
    quiet_libraries()
    options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": not install}
    try:
        if is_folder:
            name = str(Path(name).expanduser())
            revision = "files " + fingerprint(path for path in Path(name).iterdir() if path.is_file())
        else:
            found = transformers.utils.cached_file(name, "config.json", local_files_only=not install)
            options["revision"] = Path(found).parent.name
            revision = f"revision {options['revision'][:12]}"
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if not config.is_encoder_decoder:
            raise SetupError(f"{name} is not a sequence-to-sequence model. For a chat model, write local: instead.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        model = None
        if install:
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32, **options)
            model.to(torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu")
    except SetupError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and not install and not is_folder:
            return None
        raise SetupError(
            f"Cannot load the translation model {name} ({describe(error).splitlines()[0]}). "
            "Check the name or folder, and the network."
        ) from error
    return _Loaded(config, tokenizer, model, f"transformers {transformers.__version__} {revision}")


def _generate(sentences: list[str], loaded: _Loaded, direction: Direction) -> list[Translated]:
    tokenizer, model = loaded.tokenizer, loaded.model
    room = min(_MAX_TOKENS, getattr(loaded.config, "max_position_embeddings", _MAX_TOKENS))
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
