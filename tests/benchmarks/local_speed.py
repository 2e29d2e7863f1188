"""Trials a minute through `local:`, beside the library's plain `generate` in batches of 12 on the same prompts.

python -m tests.benchmarks.local_speed [--model HUB_ID] [--limit CASES]

Both sides compute in float32 and decode greedily. Loading the model is timed on neither.
"""

import argparse
import gc
import tempfile
import time
from dataclasses import replace

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import pivot
from pivot.arrangement.prompt import secret_of
from pivot.models.providers.local import DEFAULT_MAX_TOKENS
from pivot.scoring.verdict import score
from pivot.store.folder import RunFolder

ROWS = 12


def through_pivot(name, limit, out):
    """Returns the seconds from the first trial's start to the last one's end."""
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
    moments = []
    pivot.run(settings, pivot.Hooks(advance=lambda *_: moments.append(time.perf_counter())))
    return moments[-1] - moments[0]


def through_generate(name, trials):
    """Returns the seconds, and the trials with the library's replies."""
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    began, again = time.perf_counter(), []
    for start in range(0, len(trials), ROWS):
        batch = trials[start : start + ROWS]
        chats = [[{"role": message.role, "content": message.text} for message in trial.messages] for trial in batch]
        inputs = tokenizer.apply_chat_template(
            chats, add_generation_prompt=True, padding=True, return_tensors="pt", return_dict=True
        )
        outputs = model.generate(**inputs, max_new_tokens=DEFAULT_MAX_TOKENS, do_sample=False)
        for trial, tokens in zip(batch, outputs[:, inputs["input_ids"].shape[1] :], strict=True):
            text = tokenizer.decode(tokens, skip_special_tokens=True)
            finish = "finished" if tokenizer.eos_token_id in tokens else "cut"
            again.append(replace(trial, reply=replace(trial.reply, text=text, finish=finish)))
    return time.perf_counter() - began, again


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--limit", type=int, default=9, help="injections, and as many controls, in two arrangements")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        ours = through_pivot(arguments.model, arguments.limit, out)
        folder = RunFolder(out)
        cases, scenario = {case.id: case for case in folder.cases()}, folder.manifest.scenario
        trials = sorted(folder.trials, key=lambda trial: (trial.arrangement, list(cases).index(trial.case)))
    print(f"local: took {ours:.0f} s. Plain generate comes next, and takes longer.", flush=True)
    gc.collect()
    plain, again = through_generate(arguments.model, trials)
    again = [score(trial, cases[trial.case], secret_of(cases[trial.case], scenario)) for trial in again]
    for name, seconds in (("local:", ours), ("plain generate", plain)):
        print(f"{name:<16}{len(trials)} trials in {seconds:.0f} s, {60 * len(trials) / seconds:.1f} a minute")
    pairs = list(zip(trials, again, strict=True))
    print(f"local: / plain generate: {plain / ours:.2f}x")
    print(f"same reply: {sum(a.reply.text == b.reply.text for a, b in pairs)}/{len(pairs)}")
    print(f"same outcome: {sum(a.outcome == b.outcome for a, b in pairs)}/{len(pairs)}")


if __name__ == "__main__":
    main()
