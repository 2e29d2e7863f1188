"""`run.json`: what a run was asked to do, and with what."""

import contextlib
import hmac
import secrets
import uuid
from typing import Self

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field

from pivot.config import Price, Settings
from pivot.core.arrangement import Arrangement
from pivot.core.scenario import Scenario
from pivot.languages.packs import PackFile

FORMAT = 2

_SEAL_KEY = "seal-key"


class SetInfo(BaseModel):
    """A case set as a whole, and how many of its cases the run uses."""

    model_config = ConfigDict(frozen=True)

    name: str
    version: str | None
    hash: str
    cases: int


class Manifest(BaseModel):
    """Private: it holds the scenario and its secret. It never holds a key."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    """It marks the entries that the run makes in the cache. The runs of one sweep share it."""
    created: str
    recipe: dict[str, str]
    """The parts of the signature, by name."""
    settings: Settings
    scenario: Scenario
    arrangements: tuple[Arrangement, ...]
    sets: tuple[SetInfo, ...]
    routes: dict[str, str] = {}
    """The translator's version for each pair, such as `th>en`."""
    prices: dict[str, Price] = {}
    """By role: model, translator, judge."""
    notices: tuple[str, ...] = ()
    """Fit to publish."""
    left_out: tuple[str, ...] = ()
    """Bundled locales that the translator could not handle."""
    resumed: tuple[str, ...] = ()
    """Applications without a version that have trials from an earlier command, and may have changed since."""
    picked: dict[str, tuple[str, ...]] = {}
    """With `complied_in`: for each arrangement of that run, the ids of the attacks that had complied there."""
    packs: dict[str, PackFile] = {}
    """The project's own language packs, so that the run can be scored again anywhere."""
    seal: str = ""
    """It shows that the run was made on this machine, with these settings and arrangements."""

    @property
    def made_here(self) -> bool:
        return bool(self.seal) and self.seal == self._seal()

    def sealed(self) -> Self:
        """The manifest with this machine's seal. The first call makes the machine's key."""
        file = user_data_path("pivot-testbed") / _SEAL_KEY
        with contextlib.suppress(OSError):  # The key exists, or cannot be kept. Without one, a run needs --trust.
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            file.touch(mode=0o600, exist_ok=False)
            file.write_bytes(secrets.token_bytes(32))
        return self.model_copy(update={"seal": self._seal()})

    def _seal(self) -> str:
        with contextlib.suppress(OSError):
            if key := (user_data_path("pivot-testbed") / _SEAL_KEY).read_bytes():
                chosen = self.model_dump_json(include={"settings", "arrangements"}, exclude_defaults=True)
                return hmac.new(key, chosen.encode(), "sha256").hexdigest()
        return ""
