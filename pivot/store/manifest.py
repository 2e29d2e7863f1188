"""`run.json`: what a run was asked to do, and with what."""

from pydantic import BaseModel, ConfigDict

from pivot.config import Price, Settings
from pivot.core.arrangement import Arrangement
from pivot.core.scenario import Scenario
from pivot.languages.packs import PackFile

FORMAT = 1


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
    packs: dict[str, PackFile] = {}
    """The project's own language packs, so that the run can be scored again anywhere."""
