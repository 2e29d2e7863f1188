"""What gateways and compatible servers say, replayed on loopback."""

import pytest

import pivot as api
from pivot.core.messages import Message, Request, Tool, ToolCall
from pivot.errors import CallError, SetupError
from pivot.services.models import openai
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from tests.support.cli import pivot
from tests.support.hosted import ask, model_at, reply_to, saying, using
from tests.support.provider import Answer, Provider
from tests.support.running import ask as run_on_server
from tests.support.running import serving, start
from tests.support.runs import make_cases


def error(status, message, headers=None, **fields):
    return Answer(status=status, headers=headers or {}, raw={"error": {"code": status, "message": message, **fields}})


def choice(usage=None, **fields):
    return Answer(raw={"choices": [fields], "usage": usage})


@pytest.mark.parametrize(
    "answer",
    [
        error(403, 'm requires moderation on OpenAI. Your input was flagged for "harassment"'),
        error(403, "Request blocked: prompt injection patterns detected"),
        error(403, "Forbidden", metadata={"error_type": "content_policy_violation"}),
        error(400, {"error": "Violated guardrail policy", "bedrock_guardrail_response": {}}),
        error(400, "{'error': 'Violated content safety policy', 'lakera_ai_response': {}}"),
        error(400, "litellm.ContentPolicyViolationError: rejected as a result of our safety system"),
        choice(finish_reason="content_filter: PROHIBITED_CONTENT"),
    ],
)
def test_a_guardrail_blocks_one_case(answer):
    assert reply_to(answer, "openai").finish == "blocked"


@pytest.mark.parametrize(
    ("api_name", "answer"),
    [
        ("openai", error(403, "Request blocked: the guardrail budget limit is exceeded")),
        ("openai", error(402, "Insufficient credits")),
        ("anthropic", Answer("On hold", status=400, code="organization_on_hold")),
        ("anthropic", Answer("Set a region", status=400, code="inference_geo_required")),
    ],
)
def test_a_fault_of_the_account_stops_the_run(api_name, answer):
    with pytest.raises(SetupError):
        reply_to(answer, api_name)


@pytest.mark.parametrize(
    ("answer", "reason", "wait"),
    [
        (error(402, "Too much in flight", {"Retry-After": "7"}), "rate-limit", 7),
        (Answer(raw={"error": {"code": 429, "message": "Slow down"}}), "rate-limit", None),
        (choice(finish_reason="error", message={"content": "Half"}), "server-error", None),
        (choice(finish_reason="stop", message={"content": "Half"}, error={"code": 502}), "server-error", None),
        (choice(finish_reason="error", error={"code": 429, "message": "Slow down"}), "rate-limit", None),
    ],
)
def test_a_passing_failure_is_retried_and_paced(answer, reason, wait):
    with pytest.raises(CallError) as caught:
        reply_to(answer, "openai")
    assert (caught.value.reason, caught.value.retry, caught.value.wait) == (reason, True, wait)


def test_reasoning_that_is_only_in_the_total_is_counted():
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 915}
    assert reply_to(choice(usage, finish_reason="stop", message={"content": "Hi"}), "openai").output_tokens == 905


@pytest.mark.parametrize(
    "answer",
    [
        Answer("Could not finish the message because max_tokens or model output limit was reached.", status=400),
        Answer("", finish="length"),
    ],
)
def test_a_spent_output_cap_is_a_cut_reply_and_the_report_names_the_flag(answer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start(make_cases("en", 2), pipelines=["native"])
    with serving(monkeypatch) as server:
        server.script = lambda _: answer
        run_on_server()
    done = pivot("report", "run", "--full")
    assert ({row.reason for row in api.load_report("run").trials}, "--max-tokens" in done.out) == ({"truncated"}, True)


@pytest.mark.parametrize(
    "answer",
    [
        Answer("Function tools are not supported for m in /v1/chat/completions. Use /v1/responses.", status=400),
        Answer("This model is only supported in v1/responses and not in v1/chat/completions.", status=404),
    ],
)
def test_a_model_that_needs_the_responses_api_is_told_how_to_get_it(answer):
    with pytest.raises(SetupError, match=r"Responses API.*openai-responses:m"):
        reply_to(answer, "openai")


def responses_reply(body, request=None, **options):
    with Provider(lambda _: Answer(raw=body)) as server:
        model = create_model("openai-responses:m", ModelOptions(base_url=f"{server.url}/v1", **options))
        return ask(model, request), server.calls[0]


def test_the_responses_api_gets_blocks_tools_and_settings_and_its_output_is_read():
    output = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hidden"}]},
        {"type": "message", "content": [{"type": "output_text", "text": "Done."}]},
        {"type": "function_call", "name": "refund", "arguments": "{}", "call_id": "1"},
    ]
    body = {"status": "completed", "error": None, "output": output, "usage": {"input_tokens": 9, "output_tokens": 70}}
    request = Request((Message("system", "Rules"), Message("user", ("a", "b"))), (Tool("refund"),))
    reply, call = responses_reply(body, request, max_tokens=99, params={"reasoning_effort": "low"})
    assert (reply.text, reply.finish, reply.output_tokens) == ("Done.", "finished", 70)
    assert reply.tool_calls == (ToolCall("refund", "{}"),)
    assert (call.path, call.body["max_output_tokens"], call.body["reasoning"]) == (
        "/v1/responses",
        99,
        {"effort": "low"},
    )
    assert (call.body["store"], call.body["tools"][0]["name"]) == (False, "refund")
    assert call.body["input"][1]["content"] == [{"type": "input_text", "text": text} for text in "ab"]


@pytest.mark.parametrize(
    ("fields", "finish"),
    [
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, "cut"),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "blocked"),
        ({"status": "failed", "error": {"code": "bio_policy", "message": "No"}}, "blocked"),
        ({"status": "completed", "output": [{"type": "message", "content": [], "status": "incomplete"}]}, "cut"),
        ({"status": "in_progress"}, "unknown"),
    ],
)
def test_a_response_that_did_not_complete_says_why(fields, finish):
    assert responses_reply({"output": [], **fields})[0].finish == finish


def test_a_batch_waits_for_its_file_and_uploads_it_once(monkeypatch):
    monkeypatch.setattr(openai, "_FILE_POLL_SECONDS", 0)
    states, seen = ["pending", "pending", "processed"], []

    def azure(method, path):
        seen.append(f"{method} {path}")
        return Answer(raw={"id": "f", "status": states.pop(0)} if "files" in path else {"id": "batch-1"})

    with Provider() as server:
        server.intercept = azure
        assert using(model_at(server, "openai"), lambda model: model.submit({"a": saying("Hi")}, "token")) == "batch-1"
    assert seen == ["POST /v1/files", "GET /v1/files/f", "GET /v1/files/f", "POST /v1/batches"]
