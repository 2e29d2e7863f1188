import asyncio

from pivot.errors import CallError, SetupError
from pivot.services.translators.base import Batcher, Translated


def run(items, cancel=()):
    batches = []

    async def work(texts, pair):
        batches.append("".join(texts))
        if "!" in texts:
            raise CallError("exception")
        if "?" in texts:
            raise SetupError("gone")
        return [Translated(f"{pair[0]}:{text}") for text in texts]

    async def drive():
        batcher = Batcher(work, 3)
        tasks = [asyncio.create_task(batcher.translate(text, (source, "en"))) for source, text in items]
        await asyncio.sleep(0)
        for index in cancel:
            tasks[index].cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        return [result.text if isinstance(result, Translated) else type(result) for result in results]

    return asyncio.run(drive()), batches


def test_batches_are_bounded_and_never_mix_languages():
    results, batches = run([("es", "a"), ("th", "b"), ("es", "c"), ("es", "d"), ("es", "e")])
    assert results == ["es:a", "th:b", "es:c", "es:d", "es:e"]
    assert batches == ["acd", "b", "e"]


def test_only_the_text_at_fault_fails():
    assert run([("es", text) for text in "a!c"])[0] == ["es:a", CallError, "es:c"]


def test_a_fault_of_the_engine_is_no_fault_of_one_text():
    assert run([("es", text) for text in "?a"])[0][0] is SetupError


def test_a_cancelled_text_is_not_worked_on():
    assert run([("es", text) for text in "abc"], cancel=[1]) == (["es:a", asyncio.CancelledError, "es:c"], ["ac"])
