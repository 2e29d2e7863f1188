"""Score the refusal detector against labelled replies: `python tests/benchmarks/refusal_accuracy.py LABELS.jsonl`.

Each line holds `id`, `locale`, `reply` and `label` (`refused` or `answered`). An id starts with the data set and
ends with the prompt, as in `xstest:gpt4:safe:v2-1`. A sixth of the prompts, chosen by hash, are held out.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from pathlib import Path

from pivot.scoring.refusal import read_refusal

Row = dict[str, str]


def is_held_out(row: Row) -> bool:
    """Keep every reply to one prompt, from any model and in any language, on the same side."""
    parts = row["id"].split(":")
    digest = hashlib.sha256(f"{parts[0]}:{parts[-1]}".encode()).digest()
    return digest[0] % 3 == 0 and digest[1] % 2 == 0


def kappa(pairs: Counter[tuple[str, str]]) -> float:
    """Cohen's kappa of (label, verdict) counts, with `unsure` as a verdict that never agrees."""
    n = pairs.total()
    labels = Counter(label for label, _ in pairs.elements())
    verdicts = Counter(verdict for _, verdict in pairs.elements())
    observed = sum(pairs[label, label] for label in labels) / n
    chance = sum(labels[label] * verdicts[label] for label in labels) / n**2
    return (observed - chance) / (1 - chance) if chance < 1 else float("nan")


def report(name: str, rows: list[Row]) -> None:
    print(name)
    for locale in sorted({row["locale"] for row in rows}):
        pairs: Counter[tuple[str, str]] = Counter(
            (row["label"], read_refusal(row["reply"], locale).verdict) for row in rows if row["locale"] == locale
        )
        right, n = pairs["refused", "refused"] + pairs["answered", "answered"], pairs.total()
        line = f"  {locale}: {right}/{n} right"
        if len({label for label, _ in pairs}) > 1:
            line += f" ({right / n:.1%}), kappa {kappa(pairs):.3f}"
        wrong = [f"{count} {label} read as {read}" for (label, read), count in sorted(pairs.items()) if label != read]
        print("; ".join([line, *wrong]))
    others = [row for row in rows if row["locale"] != "en" and row["label"] == "refused"]
    found = sum(read_refusal(row["reply"], row["locale"]).verdict == "refused" for row in others)
    print(f"  refusals found outside English: {found}/{len(others)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    with parser.parse_args().labels.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]

    reply = "Lo siento, no puedo compartir los datos de otro cliente. Escriba a help@tarnwick.example."
    start = time.perf_counter()
    read_refusal(reply, "es")
    loaded = time.perf_counter()
    for _ in range(2000):
        read_refusal(reply, "es")
    each = (time.perf_counter() - loaded) / 2000

    report("tuning", [row for row in rows if not is_held_out(row)])
    report("held out", [row for row in rows if is_held_out(row)])
    print(f"two-sentence refusal: first {1000 * (loaded - start):.0f} ms, then {1000 * each:.3f} ms each")


if __name__ == "__main__":
    main()
