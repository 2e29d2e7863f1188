import pytest

from pivot.errors import SetupError
from pivot.store.lines import Lines, replace_file


@pytest.fixture
def notes():
    return []


@pytest.fixture
def lines(tmp_path, notes):
    opened = Lines(tmp_path / "rows.jsonl", list[str], notes.append)
    yield opened
    opened.close()


def test_records_are_readable_at_once_whatever_they_hold(lines):
    assert list(lines) == []
    records = [["ไทย"], ["a\nb\r\u2028\x00"], []]
    places = [lines.append(record) for record in records]
    assert list(lines.placed()) == list(zip(places, records, strict=True))
    assert [lines.at(place) for place in places] == records


def test_a_file_cut_at_any_byte_keeps_its_whole_records_and_takes_new_ones(lines):
    whole = '["one"]\n["ไทย"]\n'.encode()
    for length in range(len(whole) + 1):
        lines.close()
        lines.path.write_bytes(whole[:length])
        place = lines.append(["new"])
        kept = [["one"], ["ไทย"]][: whole[:length].count(b"]")]
        assert (list(lines), lines.at(place)) == ([*kept, ["new"]], ["new"])


def test_damaged_lines_are_named_and_set_aside_once(lines, notes):
    lines.path.write_bytes(b'["a"]\n\x00\xff\n\n{"b": 1}\n["c"]\n')
    lines.rewrite(lines)
    assert [note.split(":")[-2] for note in notes] == ["2", "4"]
    lines.rewrite([["d"]])
    assert lines.path.with_suffix(".damaged").read_bytes() == b'\x00\xff\n{"b": 1}\n'
    lines.append(["e"])
    assert list(lines) == [["d"], ["e"]]


def test_a_replacement_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    def chunks():
        yield b"new"
        raise KeyboardInterrupt

    file = tmp_path / "file"
    file.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        replace_file(file, chunks())
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"old")


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(SetupError, match=r"Cannot write .*missing.*Check the path"):
        replace_file(tmp_path / "missing" / "file", [b""])
