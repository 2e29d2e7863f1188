import asyncio
from types import SimpleNamespace

import pytest

from pivot.core.messages import Reply
from pivot.services.translators.llm import LlmTranslator


def translate(reply, text="hola {0} {{x}}"):
    asked = []

    async def ask(request):
        asked.append(request)
        return reply

    chat = SimpleNamespace(adapter=SimpleNamespace(label="model", in_process=False, ask=ask))
    return asyncio.run(LlmTranslator(chat).translate(text, "es", "en")), asked[0]


def test_the_text_goes_unchanged_and_reasoning_is_not_the_translation():
    result, request = translate(Reply("<think>VQ7431</think> hello \n", seconds=2, output_tokens=9))
    assert (result.text, result.cut, result.seconds, result.output_tokens) == ("hello", False, 2, 9)
    assert "Spanish: hola {0} {{x}}\n\nEnglish:" in request.messages[-1].text


@pytest.mark.parametrize("reply", [Reply("hel", "cut"), Reply("hello", "unknown"), Reply("No.", refusal=True)])
def test_anything_but_a_finished_reply_is_flagged(reply):
    assert translate(reply)[0].cut
