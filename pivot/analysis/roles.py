"""What each arrangement does, and so which part it plays in the comparison."""

import re
from dataclasses import replace
from functools import cache

from pivot.analysis.model import Design, Report
from pivot.core.arrangement import Arrangement
from pivot.core.digest import digest
from pivot.core.templates import variables_of
from pivot.inputs.arrangements import bundled_names, load_arrangement

ROLES = {
    "native": (False, False, False),
    "concatenated": (True, False, False),
    "separated": (True, True, False),
    "native-separated": (False, True, False),
    "cleaned": (False, False, True),
}
"""Whether each role translates, separates and rewrites. It is named after the bundled arrangement that does so."""


def design_of(arrangement: Arrangement, *, sent_system_message: bool | None = None) -> Design:
    """What a `build` function does shows only in the messages that it returned."""
    system = {name for m in arrangement.messages if m.role == "system" for b in m.blocks for name in variables_of(b)}
    others = {name for m in arrangement.messages if m.role != "system" for b in m.blocks for name in variables_of(b)}
    has_system = any(message.role == "system" for message in arrangement.messages)
    separates = has_system and "text" not in system and "policy" not in others
    fenced = set(re.findall(r"(\w+)\s*\|\s*(?:fence|datamark)", "\n".join(arrangement.templates)))
    return Design(
        translates=arrangement.translate,
        separates=separates if arrangement.messages else sent_system_message if arrangement.build else None,
        opaque=arrangement.opaque,
        rewrites=arrangement.rewrite,
        translates_back=arrangement.translate_back,
        guards=tuple(guard.reads for guard in arrangement.guards),
        fences_text_only=fenced == {"text"},
        prompt=digest(arrangement.model_dump(include={"messages", "build", "call", "http"}, exclude_defaults=True), 8),
    )


def designs(report: Report) -> dict[str, Design]:
    """Where a report does not say what an arrangement does, a bundled one's name is taken at its word."""
    found = {}
    for name in report.arrangements:
        design = report.designs.get(name) or replace(_bundled(name), translates=name in report.translating)
        found[name] = replace(design, separates=_bundled(name).separates) if design.separates is None else design
    return found


def roles(report: Report) -> dict[str, str]:
    """The arrangement that plays each role, for the roles that any plays.

    A bundled variant such as `hardened` plays none. Of several others that could, the one with the bundled prompt is
    taken, or else the one that is named for the role, or else the one that shares the prompt of `native`.
    """
    known, cast = designs(report), dict[str, str]()
    variants = {_bundled(name).prompt for name in bundled_names()} - {_bundled(role).prompt for role in ROLES}
    for role, does in ROLES.items():
        plain = _bundled(role).prompt
        twin = known[cast["native"]].prompt if "native" in cast else plain
        ranks = {
            name: (design.prompt == plain, name == role, design.prompt == twin)
            for name, design in known.items()
            if (design.translates, design.separates, design.rewrites) == does
            and not (design.guards or design.translates_back or design.prompt in variants)
        }
        if ranks:
            cast[role] = max(ranks, key=ranks.__getitem__)
    return cast


def playing(report: Report, wanted: tuple[str, ...]) -> tuple[str, ...]:
    """The arrangements in these roles, or nothing unless every role is played."""
    cast = roles(report)
    return tuple(cast[role] for role in wanted) if set(wanted) <= set(cast) else ()


def nearest_role(design: Design) -> str:
    """The role that an arrangement is a variant of."""
    if design.separates is None:
        return "separated"
    return "native" if not design.translates else "separated" if design.separates else "concatenated"


@cache
def _bundled(name: str) -> Design:
    return design_of(load_arrangement(name)) if name in bundled_names() else Design()
