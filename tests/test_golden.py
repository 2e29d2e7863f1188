import json
from pathlib import Path

from pivot.runner import batches
from tests.support.golden import observe


def test_hashes_cache_keys_and_batch_item_ids_are_those_of_the_first_release(tmp_path, monkeypatch):
    released = json.loads((Path(__file__).parent / "fixtures" / "golden-cf6e710.json").read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(batches, "_FIRST_POLL", 0.01)
    assert observe(tmp_path) == released
