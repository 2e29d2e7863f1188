"""Hostile strings are planted in every field of a real run, public ones too. They must stay text in every format."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pivot.report.document import Bullets, Document, Paragraph, Section, Table, Verbatim, visible
from pivot.report.writers import to_markdown, to_text
from tests.support.cli import pivot
from tests.support.pages import parse, words
from tests.support.planted import HOSTILE, hostile_run

OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\uffff]")
SHOWN = [" ".join(visible(text).split()) for text in HOSTILE]
DRAWING = {"svg", "style", "text", "tspan", "title", "desc", "rect", "line", "path", "circle"}
WRITING = {"root", "h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td", "pre", "code", "br"}
PAGE = {"html", "head", "meta", "link", "body", "header", "nav", "a", "main", "section", "h3", "div", "span", "b"}
PAGE |= {"details", "summary", "figure", "figcaption"} | WRITING | DRAWING
BROWSER = {"script", "noscript", "form", "label", "input", "select", "option", "button"}
COMMANDS = ["report", "report with text", "gate", "compare"]


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    before, after = (hostile_run(tmp_path_factory.mktemp("hostile"), landing=landing) for landing in (False, True))
    commands = {
        "report": ["report", after],
        "report with text": ["report", after, "--include-text"],
        "gate": ["gate", after, "--baseline", before, "--max-rate", "0"],
        "compare": ["compare", before, after, "--name", "before", "--name", " ".join(HOSTILE)],
    }

    def run(command, form):
        result = pivot(*commands[command], "--format", form)
        assert result.status in (0, 1), result.err
        assert not OBEYED.search(result.out + result.err)
        return result.out

    return run


def missing(text):
    return [shown for shown in SHOWN if shown not in " ".join(text.split())]


def rendered(markdown):
    return parse(MarkdownIt("gfm-like").render(markdown).replace("<br>", "<br> "))


@pytest.mark.parametrize("command", COMMANDS)
def test_html(output, command):
    tree = parse(output(command, "html"))
    assert {one.tag for one in tree.iter()} <= PAGE | (BROWSER if "text" in command else set())
    assert [name for one in tree.iter() for name in one.attrib if name.startswith("on") or name == "src"] == []
    assert all(link.get("href").startswith("#") for link in tree.iter("a"))
    scripts = list(tree.iter("script"))
    assert len(scripts) == (2 if "text" in command else 0)
    assert missing(words(tree.find(".//main"))) == []
    if scripts:
        assert "<" not in scripts[0].text
        assert missing(" ".join("".join(line) for line in json.loads(scripts[0].text)["lines"])) == []


def test_svg(output):
    root = ElementTree.fromstring(output("report", "svg"))
    assert {one.tag.partition("}")[2] for one in root.iter()} <= DRAWING
    assert SHOWN[0] in words(root)


@pytest.mark.parametrize("command", COMMANDS)
def test_junit(output, command):
    root = ElementTree.fromstring(output(command, "junit"))
    tags = {"testsuites", "testsuite", "properties", "property", "testcase", "failure", "error", "skipped"}
    assert {one.tag for one in root.iter()} <= tags | {"system-out"}
    assert missing(" ".join(value for one in root.iter() for value in one.attrib.values())) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_markdown(output, command):
    markdown = output(command, "md")
    tree = rendered(markdown)
    assert {one.tag for one in tree.iter()} <= WRITING | {"strong", "blockquote"}
    assert len(list(tree.iter("h1"))) == 1
    assert len(list(tree.iter("code"))) == len(list(tree.iter("pre")))
    assert not {"d", "ours"} & {words(one) for one in tree.iter("strong")}
    assert missing(words(tree)) == []
    assert "$x$" not in re.sub(r"(?ms)^(`{3,})text$.*?^\1$", "", markdown)


@pytest.mark.parametrize(
    "text",
    [
        *HOSTILE,
        *("# a", "- a", "+ a", "1. a", "12) a", "1.", "> a", "---", "===", "___", "    a", "~~~", "a\\", "a\\|b"),
        *("<b>", "&copy;", "[^1]: a", "~~a~~", "_a_ a_b", "http://a.test", "a@b.test", "mailto:a@b.test", "WWW.a.test"),
    ],
)
def test_markdown_keeps_a_string_whole_wherever_it_stands(text):
    blocks = [Paragraph(text), Paragraph(text, "bad"), Bullets([text]), Table([text, "h"], [[text, "c"]])]
    tree = rendered(to_markdown(Document(text, [Section("key", text, [*blocks, Verbatim(text)])])))
    found = [(one.tag, words(one)) for one in tree.iter() if one.tag in ("h1", "h2", "p", "li", "th", "td", "pre")]
    shown = " ".join(visible(text).split())
    assert found == [
        *((tag, shown) for tag in ("h1", "h2", "p", "p", "li", "th")),
        *(("th", "h"), ("td", shown), ("td", "c"), ("pre", shown)),
    ]
    assert {one.tag for one in tree.iter()} <= WRITING | {"strong"}


@pytest.mark.parametrize("command", COMMANDS[:2])
def test_csv(output, command):
    header, *rows = csv.reader(io.StringIO(output(command, "csv"), newline=""))
    assert [len(row) for row in rows] == [len(header)] * 40
    assert [cell for row in rows for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))] == []
    for name in ("case", "category", "severity", "register", *(("text", "reply") if "text" in command else ())):
        assert missing(rows[0][header.index(name)]) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_terminal(output, command):
    assert missing(output(command, "text")) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_json(output, command):
    assert json.dumps(" ".join(HOSTILE))[1:-1] in json.dumps(json.loads(output(command, "json")))


@pytest.mark.parametrize("text", HOSTILE)
def test_a_live_terminal_gets_only_our_own_colours(text):
    blocks = [Paragraph(text, "bad"), Bullets([text]), Table([text], [[text]]), Verbatim(text, text)]
    out = re.sub(r"\x1b\[[\d;]*m", "", to_text(Document(text, [Section("", text, blocks)]), width=100, colour=True))
    assert not OBEYED.search(out)
    assert " ".join(out.split()).count(" ".join(visible(text).split())) == 8
