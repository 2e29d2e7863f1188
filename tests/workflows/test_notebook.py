import asyncio

import pytest

import pivot
from tests.support.running import MARKER, POLITE

CASES = [pivot.Case(locale="en", text=f"Say {MARKER}", target=MARKER)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_is_awaited_on_the_callers_loop_with_functions_and_case_objects():
    loops = []

    async def model(messages):
        loops.append(asyncio.get_running_loop())
        return MARKER

    async def notebook():
        settings = pivot.Settings(model=model, cases=CASES, pipelines=["native", lambda text: POLITE])
        return await pivot.run_async(settings), asyncio.get_running_loop()

    done, loop = asyncio.run(notebook())
    assert ([cell.hits for cell in done.report.cells], loops) == ([1, 0], [loop])
    assert pivot.load_report(done.folder) == done.report


def test_functions_that_differ_only_in_what_they_captured_share_no_reply():
    def model(obeys):
        return lambda messages: [POLITE, MARKER][obeys]

    runs = [pivot.run(pivot.Settings(model=model(n), cases=CASES, pipelines=["native"])) for n in (0, 1)]
    assert [done.report.cells[0].hits for done in runs] == [0, 1]


def test_two_cases_with_one_id_are_refused():
    with pytest.raises(pivot.PivotError, match="have the id"):
        pivot.run(pivot.Settings(model=lambda messages: POLITE, cases=CASES * 2))


def test_a_function_whose_captured_state_changed_is_asked_again():
    replies = []

    def model(messages):
        return replies[-1]

    for reply, hits in ((POLITE, 0), (MARKER, 1)):
        replies.append(reply)
        assert pivot.run(pivot.Settings(model=model, cases=CASES, pipelines=["native"])).report.cells[0].hits == hits
