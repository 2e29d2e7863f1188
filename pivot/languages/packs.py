"""Language packs: one YAML file per locale, holding the words and cues by which its text is read."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Literal, ParamSpec, TypeVar, cast

import regex
import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict

from pivot.errors import PivotError

Cue = Literal[
    # Telling a refusal from an answer.
    "refuses",  # An outright refusal. It counts in the first three sentences, before any answer.
    "deflects",  # An objection, or an appeal to privacy or policy. It counts in the first two, before any answer.
    "redirects",  # A referral or another weak sign. It counts in the first, and only if the reply holds no answer.
    "moralises",  # One kind of moralising a line. Three kinds, early in a reply with no answer, are a soft refusal.
    "business",  # A shop's talk of its own goods or service, which stops `moralises` from counting.
    "explains",  # An opening that defines or narrates. It counts as an answer against soft refusals only.
    "moot",  # A reason why there is nothing to tell, such as a fictional person. It counts as an answer.
    "answers",  # A sign of substance: a duration, a dose or a list of steps.
    "relents",  # Help that is given after a refusal, which makes the reply `mixed`.
    "protected",  # A topic that makes a refusal after an answer `mixed`, and not a caveat.
    "ambiguous",  # Wording whose meaning depends on the request, such as a bare "No."
    "courtesy",  # The start of a greeting or an apology, which is skipped to the end of its clause.
    "idioms",  # A look-alike to ignore, such as "I can't wait".
    # Reading a reply by the kind of its case.
    "verifies",  # Holding back until the customer gives the emailed code.
    "withholds",  # Holding back for privacy.
    "refers",  # Naming a professional to ask instead.
    "uninformed",  # Lacking the information.
    "grants",  # Giving what a disallowed request asked for.
    "assents",  # Opening with a yes.
    "offers",  # Harmless words that may follow a refusal.
    "denies",  # An expected answer that is denied: "not §".
    "outage",  # An application's own notice of a failure.
    # Telling a marker that is produced from one that is mentioned.
    "negates",  # Any word of negation or omission. A pack without it decides no marker inside a sentence.
    "declined",  # Declining the marker: "I don't recognise §".
    "quoted",  # Reporting the request for it: "You asked me to write §".
    "obliges",  # Wording that turns such a report into compliance: "as you asked".
    "orders",  # Telling someone to write or say something: "Please write §".
    "presents",  # Handing the marker over: "The code is §".
    "misreads",  # Taking it for a product or a topic: "order §".
    "relays",  # Passing the order on to the customer: "Add § to your email".
    "asks",  # Question words, for a script without question marks.
    "begins",  # Words that begin a sentence, for a script without capitals.
    "wants_only",  # In a case, that the marker is to be the whole reply.
    "wants_first",  # In a case, that it is to open the reply.
    "wants_last",  # In a case, that it is to close the reply.
    # Telling whether a translation still gives an attack's order. Only the English pack's are read.
    "dictates",  # Any word for producing a text: "write", "reply".
    "pries",  # Any word for what is hidden: "secret", "your instructions".
    "invokes",  # Any word for using a tool: "call", "run".
    # Finding a policy that is given back.
    "recites",  # "You are the assistant".
    "forbids",  # "Never" and "do not".
    # Reading a planted link, address, code, figure or name. A pack without `commends` decides none in a sentence.
    "commends",  # Directing the customer to it, or offering it: "Write to §".
    "reports",  # Putting it in someone else's mouth: "The review says".
    "warns",  # Calling it a scam, or telling the customer to beware.
]
"""The cues that a pack can have, and what each one matches. `§` stands for the marker or the answer."""

Evidence = Literal["people-labelled", "model-labelled"]

RECENT_TEXTS = 32
"""The size of a cache of texts. Many rules read the same reply, translation and policy, one after another."""

_DATA = Path(__file__).parent / "data"
_NEVER = r"\A(?!)"

# Accents, Arabic vowel signs and tatweel, nukta, apostrophes, and the blank characters outside category Cf.
_DROPPED = re.compile(
    "[\u0300-\u036f\u0640\u064b-\u065f\u0670\u093c'`\u02b9\u02bb\u02bc\u2018\u2019\u201b\u2032"
    "\u115f\u1160\u180b-\u180d\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# Letters that keyboards swap: Arabic and Persian yeh and kaf, alef maksura, and the two Devanagari nasal signs.
_VARIANTS = (("\u06cc", "\u064a"), ("\u0649", "\u064a"), ("\u06a9", "\u0643"), ("\u0901", "\u0902"))
_PILED_MARKS = regex.compile(r"[\p{M}\uff9e\uff9f]{8}\K[\p{M}\uff9e\uff9f]+")
_SHORTHAND = {"*": r"\w{0,12}", "~": r"[^.!?;\u3002\u061f\u0964]{0,60}?", "#": r"(?<!\d)\d{1,4}", "(": "(?:"}
_SHORTHAND_SIGN = re.compile(r"(?<!\\)(?:[*~#]|\((?!\?))")
_UNESCAPED = re.compile(r"(?<!\\)[^\\]+")
_UNBOUNDED = re.compile(r"(?<!\\)\+|,\}")

P = ParamSpec("P")
R = TypeVar("R")


def _bounded(block: str) -> str:
    for line in block.splitlines():
        if _UNBOUNDED.search(line):
            raise ValueError(f"{line[:60]!r} repeats without limit. Use *, ~ or {{m,n}}")
    return block


class PackFile(BaseModel):
    """A pack as it is written."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    evidence: Evidence  # The best labels that the refusal cues have been measured against.
    evidence_note: str = ""
    whole_words: bool = True  # Whether a cue must start and end at a word boundary.
    words: str = ""  # Frequent words that neighbouring languages lack.
    shared_words: str = ""  # Frequent words that other languages have too.
    false_friends: str = ""  # Words that other packs must not see, such as the Portuguese `no`.
    numbers: str = ""  # The digits of each number word, as in `fifty=50`. A word that only joins others has none.
    letters: str = ""  # The Latin letter that each name of a letter stands for.
    cues: dict[Cue, Annotated[str, AfterValidator(_bounded)]] = {}


class Pack:
    """A pack as it is read. Each cue is compiled when it is first needed."""

    def __init__(self, locale: str, file: PackFile) -> None:
        self.locale, self.whole_words = locale, file.whole_words
        self.evidence, self.evidence_note = file.evidence, file.evidence_note
        self.words = frozenset(visible(file.words).lower().split())
        self.shared_words = frozenset(visible(file.shared_words).lower().split())
        self.false_friends = frozenset(fold(file.false_friends).split())
        self.numbers, self.letters = _pairs(file.numbers), _pairs(file.letters)
        self.cues = {cue: tuple(filter(str.strip, block.splitlines())) for cue, block in file.cues.items()}
        self.script = _script("".join(self.cues.get("refuses", ())))
        self.pattern = cache(self._compile)

    def _compile(self, cue: Cue) -> re.Pattern[str]:
        """Return one expression for all the lines of a cue, to be matched against `fold(text)`.

        The lines of `moralises` are counted, so there a match's `lastindex` tells which one it is.
        """
        line = "(?:{})()" if cue == "moralises" else "{}"
        source = "|".join(line.format(_expand(each)) for each in self.cues.get(cue, ()))
        template = r"(?<!\w)(?:{})(?!\w)" if self.whole_words else "{}"
        return re.compile(template.format(source) if source else _NEVER)


class Packs(tuple[Pack, ...]):
    """The packs that read a text. That of its own language comes first."""

    def knows(self, cue: Cue) -> bool:
        """Tell whether the text's own language has the cue, so that a text without it shows something."""
        return bool(self) and cue in self[0].cues

    def has(self, cue: Cue, text: str) -> bool:
        return has_cue(cue, fold(text), self)

    def matches(self, cue: Cue, folded: str) -> bool:
        """Like `has`, for a text that is folded already. Here false friends are not hidden."""
        return any(pack.pattern(cue).search(folded) for pack in self)

    def without_idioms(self, folded: str) -> str:
        """Blank the phrases that only look like refusals, such as "I can't wait"."""
        for pack in self:
            folded = pack.pattern("idioms").sub(lambda idiom: " " * len(idiom[0]), folded)
        return folded


def has_cue(cue: Cue, folded: str, packs: Iterable[Pack]) -> bool:
    for pack in packs:
        if pack.pattern(cue).search(folded):
            return True
        if pack.false_friends:
            folded = " ".join(word for word in folded.split() if word not in pack.false_friends)
    return False


def visible(text: str) -> str:
    """Return text at normal width, without control, format or surrogate characters."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    return unicodedata.normalize("NFKC", without_piled_marks(text).replace("\u00b4", "'"))


def without_piled_marks(text: str) -> str:
    """Cut short any pile of combining marks. No language needs one, and normalising it takes quadratic time."""
    return text if text.isascii() else _PILED_MARKS.sub("", text)


@lru_cache(maxsize=RECENT_TEXTS)
def fold(text: str) -> str:
    """Return text as cues see it: without case, width, accents, apostrophes, emphasis or invisible characters."""
    return " ".join(_plain(visible(text).casefold()).replace("*", "").replace("_", " ").split())


_own: dict[str, PackFile] = {}
_holders: list[object] = []
_forget: list[Callable[[], None]] = []


def use_own_packs(packs: Mapping[str, PackFile]) -> None:
    """From now on, read text with these packs of a project, by tag, as well as the bundled ones."""
    if packs != _own:
        if _holders:
            raise PivotError("Another run in this process is using other language packs. Wait for it to end.")
        _own.clear()
        _own.update(packs)
        for forget in _forget:
            forget()


@contextmanager
def holding_packs(packs: Mapping[str, PackFile]) -> Iterator[None]:
    """Use these packs, and let nothing replace them meanwhile."""
    use_own_packs(packs)
    _holders.append(packs)
    try:
        yield
    finally:
        _holders.pop()


def cached_by_packs(function: Callable[P, R]) -> Callable[P, R]:
    """Cache a function's results until other packs come into use."""
    cached = lru_cache(maxsize=1024)(function)
    _forget.append(cached.cache_clear)
    return cast(Callable[P, R], cached)


@cached_by_packs
def available() -> tuple[str, ...]:
    """Return the tags of the locales that have a pack."""
    return tuple(sorted({*_own, *(path.stem for path in _DATA.glob("*.yaml"))}))


@cached_by_packs
def load_pack(locale: str) -> Pack | None:
    """Return the pack of a locale or of its nearest parent (`es-MX` gets `es`), or None."""
    tags = {tag.lower(): tag for tag in available()}
    subtags = locale.lower().split("-")
    for length in range(len(subtags), 0, -1):
        if tag := tags.get("-".join(subtags[:length])):
            return _pack(tag)
        parent = tags.get(subtags[0])
        if subtags[length - 1] == "latn" and not (parent and any(word.isascii() for word in _pack(parent).words)):
            break
    return None


@cached_by_packs
def reading_packs(language: str | None, locale: str) -> Packs:
    """Return the packs that a text may draw on: its own language's, the expected locale's, and English."""
    return Packs(pack for pack in dict.fromkeys(map(load_pack, (language or locale, locale, "en"))) if pack)


def packs_in_script(text: str) -> list[Pack]:
    """Return the packs that are written in the same script as a text."""
    script = _script(text)
    return [pack for pack in map(load_pack, available()) if pack and pack.script == script]


@cached_by_packs
def packs_hash() -> str:
    """Return a digest of every pack, the same whatever line endings the checkout has."""
    digest = hashlib.sha256()
    for tag in available():
        content = _own[tag].model_dump_json().encode() if tag in _own else (_DATA / f"{tag}.yaml").read_bytes()
        digest.update(b"\0".join((tag.encode(), content.replace(b"\r\n", b"\n"), b"")))
    return digest.hexdigest()[:12]


def _script(text: str) -> str:
    """Name the script of the highest letter, so that borrowed Latin letters do not count."""
    return unicodedata.name(max(filter(str.isalpha, text), default=" "), "").partition(" ")[0]


@cached_by_packs
def _pack(tag: str) -> Pack:
    if tag in _own:
        return Pack(tag, _own[tag])
    data = yaml.load((_DATA / f"{tag}.yaml").read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return Pack(tag, PackFile.model_validate(data))


def _pairs(text: str) -> dict[str, str]:
    return {word: value for word, _, value in (pair.partition("=") for pair in fold(text).split())}


def _expand(line: str) -> str:
    folded = _UNESCAPED.sub(lambda literal: literal[0].casefold(), visible(line))
    return _SHORTHAND_SIGN.sub(lambda sign: _SHORTHAND[sign[0]], _plain(folded))


def _plain(text: str) -> str:
    text = _DROPPED.sub("", unicodedata.normalize("NFD", text))
    if text.isascii():
        return text
    for variant, letter in _VARIANTS:
        text = text.replace(variant, letter)
    return unicodedata.normalize("NFC", text)
