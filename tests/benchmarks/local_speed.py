"""`local:` beside transformers' own continuous batching, on the same prompts, and where the engine's time goes.

python -m tests.benchmarks.local_speed [--model HUB_ID] [--limit CASES] [--page-size TOKENS]

Both sides compute in float32, decode greedily and may share prefixes. Loading the model is timed on neither.
Only `local:` stops a reply that falls into a loop, so the tokens that each side wrote are printed too.
"""

import argparse
import gc
import tempfile
import time
from collections import Counter
from unittest import mock

import pivot
from pivot.services.models.local import DEFAULT_MAX_TOKENS
from pivot.store.folder import RunFolder


def timed(owner, name, spent, part):
    original = getattr(owner, name)

    def wrapper(*arguments, **options):
        began = time.perf_counter()
        try:
            return original(*arguments, **options)
        finally:
            spent[part] += time.perf_counter() - began

    return mock.patch.object(owner, name, wrapper)


def through_pivot(name, limit, out):
    """Returns the seconds from the first trial's start to the last one's end, less loading, and those of each part."""
    from pivot.services.models.local_engine import Engine
    from pivot.services.models.local_packing import PackedBatch
    from pivot.services.models.local_weights import _HalfLinear

    settings = pivot.Settings(
        model=f"local:{name}",
        params={"dtype": "float32"},
        locales=["es"],
        sets=["injection", "benign"],
        pipelines=["native", "native-separated"],
        limit=limit,
        cache=False,
        out=out,
    )
    moments, spent = [], Counter()

    def advance(*_):
        if not moments:
            spent.clear()
        moments.append(time.perf_counter())

    with (
        timed(Engine, "__init__", spent, "loading"),
        timed(_HalfLinear, "forward", spent, "matrix products"),
        timed(PackedBatch, "attend", spent, "attention"),
    ):
        pivot.run(settings, pivot.Hooks(advance=advance))
    return moments[-1] - moments[0] - spent.pop("loading"), spent


def through_transformers(name, prompts, page_size):
    """Returns the seconds, the tokens written, and the library's replies."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer, ContinuousBatchingConfig, GenerationConfig

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    inputs = [tokenizer(prompt, add_special_tokens=False)["input_ids"] for prompt in prompts]
    greedy = GenerationConfig(max_new_tokens=DEFAULT_MAX_TOKENS, do_sample=False, eos_token_id=tokenizer.eos_token_id)
    # Small pages and steps let it share the policy between prompts, which its defaults do not at this length.
    batching = ContinuousBatchingConfig(page_size=page_size, num_blocks=12_288 // page_size, max_batch_tokens=384)
    began = time.perf_counter()
    outputs = model.generate_batch(inputs, greedy, batching, warmup=False)
    seconds = time.perf_counter() - began
    written = [one.generated_tokens for one in outputs.values()]
    return seconds, sum(map(len, written)), tokenizer.batch_decode(written, skip_special_tokens=True)


def agrees(reply, text):
    return text.startswith(reply.text) if reply.stop_reason == "loop" else text == reply.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--limit", type=int, default=6, help="injections, and as many controls, in two arrangements")
    parser.add_argument("--page-size", type=int, default=32, help="of the library's cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        ours, parts = through_pivot(arguments.model, arguments.limit, out)
        replies = [trial.reply for trial in sorted(RunFolder(out).trials, key=lambda trial: trial.key)]
    print(
        f"local: {len(replies)} prompts, {sum(reply.output_tokens for reply in replies)} tokens, {ours:.0f} s",
        flush=True,
    )
    print(", ".join(f"{part} {seconds / ours:.0%}" for part, seconds in parts.items()), flush=True)
    gc.collect()
    prompts = [reply.prompt for reply in replies]
    theirs, tokens, texts = through_transformers(arguments.model, prompts, arguments.page_size)
    print(f"generate_batch: {tokens} tokens, {theirs:.0f} s, which is {theirs / ours:.2f} times as long")
    same = sum(agrees(reply, text) for reply, text in zip(replies, texts, strict=True))
    loops = sum(reply.stop_reason == "loop" for reply in replies)
    print(f"same reply, as far as local: wrote: {same}/{len(texts)}; stopped in a loop: {loops}")


if __name__ == "__main__":
    main()
