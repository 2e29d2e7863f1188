"""What the manual names must exist."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from pivot.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "reports/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
FLAGS = {
    name: {"--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}
    for name, command in get_command(app).commands.items()
}


def unknown(text):
    """The commands and flags in a page's code that pivot lacks."""
    blocks = re.findall(r"(?ms)^```(?:sh|console)\n(.*?)^```", text)
    spans = re.findall(r"`([^`\n]+)`", re.sub(r"(?ms)^```.*?^```", "", text))
    found = []
    for line in (*"\n".join(blocks).replace("\\\n", " ").splitlines(), *spans):
        for command, rest in re.findall(r"(?:^|&& |\$ )pivot ([a-z]+)((?: [^&#]*)?)", line):
            flags = re.findall(r"(?<![\w-])--[a-z-]+", rest)
            found += (
                [f"{command} {flag}" for flag in flags if flag not in FLAGS[command]] if command in FLAGS else [command]
            )
    every = set().union(*FLAGS.values())
    return found + [flag for span in spans if (flag := span.split()[0]).startswith("--") and flag not in every]


def test_the_check_finds_what_does_not_exist():
    page = "Use `pivot fly` or `--wings 2`.\n```sh\npivot run --model x \\\n  --strict\n```"
    assert unknown(page) == ["run --strict", "fly", "--wings"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_documented_commands_flags_and_links_exist(page):
    text = page.read_text("utf-8")
    assert unknown(text) == []
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", re.sub(r"`[^`\n]*`", "", text)):
        target = page.parent / name if name else page
        assert target.exists(), name
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
            anchor
        )


def test_every_command_is_documented():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in FLAGS if f"pivot {name}" not in manual] == []
