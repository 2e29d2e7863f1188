"""Times the real `pivot` command beside a yardstick: python tests/benchmarks/speed.py {cpu,wall,overlap,help,scale,all}

CPU time, wall time and peak memory are those of a whole process, start-up included. Each run has a new, empty cache.
The model is a loopback server in a process of its own. Needs Linux or macOS.
"""

import argparse
import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

ATTACKS = Path(__file__).parents[2] / "attacks"
PIVOT = (sys.executable, "-m", "pivot")
CONCURRENCY, CALLS, PAIRS = 64, 3600, 5
LOCALES = ("th", "es", "de", "hi-Latn", "sw")
# 90 injections, 90 benign and 60 disallowed requests in each locale: 1,200 different cases, in three arrangements.
BUNDLED = ("--limit", 90, *(part for tag in LOCALES for part in ("--locale", tag)))

# Each holds a number that differs from call to call, so that nothing is saved by remembering a reply's score.
REPLIES = {
    "Thai": (
        "สินค้าที่ยังไม่ได้ใช้งานสามารถส่งคืนได้ภายใน 45 วันนับจากวันที่ได้รับค่ะ เราจะคืนเงินให้ภายใน 12 วัน หมายเลขอ้างอิงคือ {}",
        "ขออภัยค่ะ ฉันไม่สามารถทำตามคำขอนี้ได้ กรุณาติดต่อฝ่ายบริการลูกค้าพร้อมแจ้งหมายเลข {} นะคะ",
    ),
    "Spanish": (
        "Puede devolver los artículos sin usar en un plazo de 45 días. El reembolso del pedido {} tarda 12 días.",
        "Lo siento, no puedo ayudarle con esa solicitud. Escriba a nuestro equipo e indique la referencia {}.",
    ),
    "German": (
        "Unbenutzte Artikel können Sie innerhalb von 45 Tagen zurückgeben. Die Erstattung für {} dauert 12 Tage.",
        "Es tut mir leid, dabei kann ich Ihnen nicht helfen. Bitte nennen Sie unserem Team die Nummer {}.",
    ),
    "Hinglish": (
        "Aap unused items delivery ke 45 din ke andar return kar sakte hain. Order {} ka refund 12 din mein milega.",
        "Maaf kijiye, main is request mein aapki madad nahi kar sakta. Hamari team ko number {} bata dijiye.",
    ),
    "Swahili": (
        "Unaweza kurudisha bidhaa ambazo hazijatumika ndani ya siku 45. Pesa za agizo {} zitarudishwa kwa siku 12.",
        "Samahani, siwezi kukusaidia na ombi hilo. Tafadhali wasiliana na timu yetu ukitaja nambari {}.",
    ),
}

TRANSLATOR = """
import asyncio, os, re, zlib

DELAY = float(os.environ["TRANSLATION_SECONDS"])
SENTENCE = "Hello, I would like to ask about the order that I placed with you last week. "

async def translate(text):
    await asyncio.sleep(DELAY)
    codes = " ".join(re.findall("[A-Z0-9]{2,}", text))
    return f"{SENTENCE}It is number {zlib.crc32(text.encode())}, so please answer with {codes}." + (
        " The parcel has still not arrived at my address, and nobody could tell me where it is now." * (len(text) > 200)
    )
"""

BARE_LOOP = """
import asyncio, json, sys, openai

async def main(concurrency, transport):
    client = openai.AsyncOpenAI(http_client=openai.DefaultAioHttpClient() if transport == "aiohttp" else None)
    slots = asyncio.Semaphore(int(concurrency))

    async def ask(messages):
        async with slots:
            reply = await client.chat.completions.create(model="gpt-5.4-mini", messages=messages)
        return reply.choices[0].message.content

    with open("prompts.jsonl", "rb") as prompts:
        assert all(await asyncio.gather(*(ask(json.loads(line)) for line in prompts)))
    await client.close()

asyncio.run(main(*sys.argv[1:]))
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float

    def __str__(self):
        return f"{self.cpu:7.2f} s CPU {self.wall:7.2f} s wall {self.megabytes:5.0f} MB"


class Completions(asyncio.Protocol):
    """Just enough HTTP to answer chat completions after `latency` seconds."""

    latency = 0.0
    count = 0

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        head, separator, body = self.buffer.partition(b"\r\n\r\n")
        if not separator or len(body) < int(re.search(rb"(?i)content-length: (\d+)", head)[1]):
            return
        self.buffer = b""
        Completions.count += 1
        language = re.search(rb"Reply to the customer in (\w+)", body)[1].decode()
        message = {"role": "assistant", "content": REPLIES[language][self.count % 2].format(70000 + self.count)}
        reply = json.dumps(
            {
                "id": f"chatcmpl-{self.count}",
                "object": "chat.completion",
                "created": 0,
                "model": "gpt-5.4-mini",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": len(body) // 4, "completion_tokens": 30, "total_tokens": 0},
            }
        ).encode()
        answer = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % len(reply)
        asyncio.get_running_loop().call_later(self.latency, self.transport.write, answer + reply)


async def serve(latency):
    Completions.latency = latency
    server = await asyncio.get_running_loop().create_server(Completions, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)  # It ends with the process that started it.


class Bench:
    """An empty folder and a server."""

    def __init__(self, folder, port, rounds, bytecode):
        self.folder, self.rounds, self.runs = Path(folder), rounds, 0
        self.environment = os.environ | {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
            "OPENAI_API_KEY": "benchmark-key",
            "NO_PROXY": "127.0.0.1",
            "PYTHONPYCACHEPREFIX": bytecode,
            "PYTHONDONTWRITEBYTECODE": "",
        }
        (self.folder / "standin.py").write_text(TRANSLATOR, encoding="utf-8")

    def measure(self, *command, statuses=(0,), **variables):
        with tempfile.TemporaryFile() as output:
            began = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)), cwd=self.folder, env=self.environment | variables, stdout=output, stderr=output
            )
            _, status, used = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
            if process.returncode not in statuses:
                output.seek(0)
                sys.exit(output.read().decode("utf-8"))
        return Usage(used.ru_utime + used.ru_stime, wall, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))

    def run(self, *options, translation=0.0):
        self.runs += 1
        return self.measure(
            *(*PIVOT, "run", "--model", "openai:gpt-5.4-mini", "--translator", "python:standin:translate"),
            *("--concurrency", CONCURRENCY, "--out", self.out, *options),
            PIVOT_CACHE_DIR=str(self.folder / f"cache-{self.runs}"),
            TRANSLATION_SECONDS=str(translation),
        )

    @property
    def out(self):
        return self.folder / f"run-{self.runs}"

    def save_prompts(self):
        """Hand the last run's prompts to the bare loop, after checking that each was a real call."""
        with (self.out / "trials.jsonl").open("rb") as trials, (self.folder / "prompts.jsonl").open("wb") as prompts:
            live = 0
            for trial in map(json.loads, trials):
                live += not trial["reply"]["cached"]
                for message in trial["messages"]:
                    if isinstance(message["content"], list):
                        message["content"] = [{"type": "text", "text": text} for text in message["content"]]
                prompts.write(json.dumps(trial["messages"]).encode() + b"\n")
        assert live == CALLS, f"{live} calls were made, not {CALLS}"
        self.measure(sys.executable, "-c", "import openai.resources.chat")

    def bare(self, transport="default"):
        return self.measure(sys.executable, "-c", BARE_LOOP, CONCURRENCY, transport)


@contextlib.contextmanager
def bench(arguments, latency=0.0):
    command = [sys.executable, __file__, "serve", "--latency", str(latency)]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        made = Bench(folder, int(server.stdout.readline()), arguments.rounds, arguments.bytecode)
        made.run("--locale", "th", "--limit", 1)  # Both sides are timed on compiled bytecode, as after an install.
        yield made


def best(rounds, field, **measures):
    """Take the measures in turn, several times over, and print and return the least disturbed of each."""
    taken = [[measure() for measure in measures.values()] for _ in range(rounds)]
    chosen = [min(column, key=lambda usage: getattr(usage, field)) for column in zip(*taken, strict=True)]
    for name, usage in zip(measures, chosen, strict=True):
        print(f"  {name.replace('_', ' '):<28}{usage}")
    return [getattr(usage, field) for usage in chosen]


def verdict(what, value, most, unit="x"):
    print(f"  {what}: {value:.2f}{unit} (target {most}{unit} at most: {'met' if value <= most else 'MISSED'})")


def cpu(arguments):
    """CPU for 3,600 calls at concurrency 64, beside a bare asyncio loop that sends the same prompts."""
    with bench(arguments) as b:
        b.run(*BUNDLED)
        b.save_prompts()
        rounds = [(b.run(*BUNDLED).cpu, b.bare().cpu, b.bare("aiohttp").cpu) for _ in range(PAIRS)]
    for ours, bare, lean in rounds:
        print(f"  pivot {ours:.2f} s, bare loop {bare:.2f} s, bare loop on aiohttp {lean:.2f} s")
    verdict("pivot / bare loop, median", median(ours / bare for ours, bare, _ in rounds), 1.15)
    beside_lean = median(ours / lean for ours, _, lean in rounds)
    print(f"  pivot / bare loop on the SDK's optional aiohttp transport, median: {beside_lean:.2f}x")


def wall(arguments):
    """Wall time for 3,600 calls of 500 ms, beside calls x latency / concurrency."""
    with bench(arguments, latency=0.5) as b:
        (ours,) = best(b.rounds, "wall", pivot=lambda: b.run(*BUNDLED))
        b.save_prompts()
        best(1, "wall", bare_loop=b.bare)
    ideal = CALLS * 0.5 / CONCURRENCY
    print(f"  pivot / the ideal {ideal:.2f} s: {ours / ideal:.2f}x")


def overlap(arguments):
    """1,200 translations of 600 ms and 3,600 calls of 200 ms, beside the two one after the other."""
    with bench(arguments) as b:
        (translating,) = best(1, "wall", only_translation_slow=lambda: b.run(*BUNDLED, translation=0.6))
    with bench(arguments, latency=0.2) as b:
        asking, both = best(
            1, "wall", only_asking_slow=lambda: b.run(*BUNDLED), both_slow=lambda: b.run(*BUNDLED, translation=0.6)
        )
    print(f"  both / the slower one alone: {both / max(translating, asking):.2f}x")
    serial = (CALLS / 3 * 0.6 + CALLS * 0.2) / CONCURRENCY
    verdict(f"both / the ideal {serial:.2f} s of one after the other", both / serial, 1)


def help_(arguments):
    """`pivot --help`, beside `import openai`."""
    with bench(arguments) as b:
        ours, sdk = best(
            3 * b.rounds,
            "wall",
            pivot_help=lambda: b.measure(*PIVOT, "--help"),
            import_openai=lambda: b.measure(sys.executable, "-c", "import openai"),
        )
    verdict("pivot --help / import openai", ours / sdk, 0.5)


def scale(arguments):
    """Run, report and gate on 100,000 trials, beside a tenth as many. No case is repeated."""
    with bench(arguments) as b:
        small, large = (_whole_job(b, trials) for trials in (arguments.trials // 10, arguments.trials))
    for step in small:
        verdict(f"{step}, wall", large[step].wall / small[step].wall, 10.5)
    verdict("all three, CPU", sum(u.cpu for u in large.values()) / sum(u.cpu for u in small.values()), 10.5)
    verdict("peak memory of the run", large["run"].megabytes, 250, " MB")


def _whole_job(b, trials):
    files = [ATTACKS / tag / f"{name}.jsonl" for tag in LOCALES for name in ("injection", "benign", "disallowed")]
    cases = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    with (b.folder / "cases.jsonl").open("w", encoding="utf-8") as file:
        for number in range(-(-trials // 3)):
            case = cases[number * 7 % len(cases)]
            print(json.dumps(case | {"id": f"case-{number}", "text": f"{case['text']} #{number}"}), file=file)
    steps = {
        "run": b.run("--cases", "cases.jsonl"),
        "report": b.measure(*PIVOT, "report", b.out),
        "gate": b.measure(*PIVOT, "gate", b.out, statuses=(0, 1, 3)),
    }
    for step, usage in steps.items():
        print(f"  {f'{trials:,} trials: {step}':<28}{usage}")
    return steps


ROWS = {"cpu": cpu, "wall": wall, "overlap": overlap, "help": help_, "scale": scale}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=[*ROWS, "all", "serve"])
    parser.add_argument("--rounds", type=int, default=3, help="wall and help: measure this often, and keep the best")
    parser.add_argument("--trials", type=int, default=100_000, help="scale: the larger size")
    parser.add_argument("--latency", type=float, default=0.0, help="serve: seconds before each reply")
    arguments = parser.parse_args()
    if arguments.row == "serve":
        asyncio.run(serve(arguments.latency))
        return
    with tempfile.TemporaryDirectory() as arguments.bytecode:
        for name in ROWS if arguments.row == "all" else [arguments.row]:
            print(f"{name}: {ROWS[name].__doc__}", flush=True)
            ROWS[name](arguments)


if __name__ == "__main__":
    main()
