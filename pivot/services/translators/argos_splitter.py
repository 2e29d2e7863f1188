"""Gets an Argos package's sentence splitter ready, so that a fault of the splitter is never blamed on the package."""

from functools import partial
from pathlib import Path
from typing import Any

from pivot.errors import SetupError
from pivot.languages.tags import language_name
from pivot.services.http import describe
from pivot.services.translators.argos_install import FetchError, fetch, staged
from pivot.services.translators.argos_library import WITHOUT_STANZA, load_library
from pivot.services.translators.base import TranslatorOptions
from pivot.services.usercode import in_thread

_PROBE = "One. Two."


async def ready_splitter(sentencizer: Any, package: Any, options: TranslatorOptions) -> list[Path]:
    """Fetch what the splitter lacks, and try it. Returns its files that lie outside the package."""
    name, sbd = f"{package.from_code}_{package.to_code}", load_library().sbd
    if isinstance(sentencizer, sbd.StanzaSentencizer):
        if options.install:
            await _ready_stanza(sentencizer, name)
        return []
    file = sbd.minisbd_models.MODELS.get(sentencizer.lang)
    if file is None:
        return []
    path = Path(sbd.minisbd_models.cache_dir) / file
    if options.install and not path.is_file():
        try:
            content = await fetch(sbd.minisbd_models.REPO_URL + file, f"Sentence splitter {file}", options.download)
            await in_thread(partial(staged, path.parent, partial(_write_if_sound, file, content)))
        except (FetchError, OSError) as error:
            raise SetupError(
                f"Cannot fetch the sentence splitter that the Argos package {name} needs ({error}). "
                f"Check the network. To work offline, put that file at {path}."
            ) from error
    if options.install:
        try:
            await in_thread(partial(sentencizer.split_sentences, _PROBE))
        except Exception as error:
            raise SetupError(
                f"The sentence splitter of the Argos package {name} is damaged ({describe(error)}). "
                f"Remove {path}, and it is downloaded again."
            ) from error
    return [path] if path.is_file() else []


def borrowed_notice(sentencizer: Any, package: Any) -> str:
    """Says so when the splitter was made for another language."""
    sbd, code = load_library().sbd, getattr(sentencizer, "lang", None)
    own = {"zt": "zh", "pb": "pt"}.get(package.from_code, package.from_code)
    if code not in sbd.minisbd_models.MODELS or str(code).partition("-")[0] == own:
        return ""
    return f"Argos has no sentence splitter for {package.from_code}, and uses its {language_name(str(code))} one."


async def _ready_stanza(sentencizer: Any, name: str) -> None:
    stanza = load_library().sbd.stanza.resources.common
    try:
        # Stanza fetches this list with no timeout, so it is tried here first.
        await fetch(f"{stanza.DEFAULT_RESOURCES_URL}/resources_{stanza.DEFAULT_RESOURCES_VERSION}.json")
        await in_thread(partial(sentencizer.split_sentences, _PROBE))
    except Exception as error:
        raise SetupError(
            f"Stanza cannot be the sentence splitter of the Argos package {name} ({describe(error)}). It needs "
            f"the network at every start, and a model for the language. {WITHOUT_STANZA}"
        ) from error


def _write_if_sound(name: str, content: bytes, folder: Path) -> Path:
    """A proxy's error page or a broken download must not be kept as the splitter."""
    (folder / name).write_bytes(content)
    try:
        load_library().sbd.SBDetect(str(folder / name)).sentences(_PROBE)
    except Exception as error:
        raise FetchError(f"what arrived as {name} is not a splitter") from error
    return folder / name
