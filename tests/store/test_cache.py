import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from pivot.store.cache import Cache


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cache" / "cache.sqlite"


def opened(*arguments, **options):
    return contextlib.closing(Cache(*arguments, **options))


def test_an_entry_outlives_its_run_and_can_be_replaced(file):
    with opened(file) as cache:
        cache.put("key", b"old")
        cache.put("key", b"new")
    with opened(file) as cache:
        assert (cache.get("key"), cache.get("other")) == (b"new", None)


def test_writers_that_start_together_lose_no_entry(file):
    notes = []

    def write(name):
        with opened(file, notes.append) as cache:
            for number in range(50):
                cache.put(f"{name}{number}", name.encode())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    with opened(file) as cache:
        assert all(cache.get(f"{name}{number}") == name.encode() for name in "abcd" for number in range(50))
    assert notes == []


@pytest.mark.parametrize("value", [b"altered", "text", None])
def test_an_altered_entry_is_a_miss(file, value):
    with opened(file) as cache:
        cache.put("key", b"value")
        with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.execute("UPDATE entries SET value = ?", (value,))
        assert cache.get("key") is None


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"junk" * 2000,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
    ids=["overwritten", "cut short", "pages spoilt"],
)
def test_a_damaged_file_is_set_aside_and_begun_again(file, spoil):
    with opened(file) as cache:
        for number in range(50):
            cache.put(str(number), b"x" * 500)
    file.write_bytes(spoil(file.read_bytes()))
    notes = []
    with opened(file, notes.append) as cache:
        assert cache.get("7") is None
        cache.put("7", b"fresh")
        assert cache.get("7") == b"fresh"
    assert ["was damaged" in note for note in notes] == [True]
    assert file.with_name("cache.sqlite.damaged").exists()


def test_a_cache_that_cannot_be_opened_is_mentioned_once_and_done_without(file):
    file.parent.write_text("a file where the folder should be")
    notes = []
    with opened(file, notes.append) as cache:
        cache.put("key", b"value")
        assert cache.get("key") is None
    assert ["PIVOT_CACHE_DIR" in note for note in notes] == [True]


def test_a_read_only_cache_creates_stores_and_moves_nothing(file):
    with opened(file, read_only=True) as cache:
        assert cache.get("key") is None
    assert not file.parent.exists()
    with opened(file) as cache:
        cache.put("key", b"value")
    for content, found in ((file.read_bytes(), b"value"), (b"junk" * 2000, None)):
        file.write_bytes(content)
        with opened(file, read_only=True) as cache:
            cache.put("key", b"other")
            assert cache.get("key") == found
        assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], content)
