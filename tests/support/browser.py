"""The chromium on PATH, driven by Playwright. No browser is ever downloaded."""

from contextlib import contextmanager

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium(program):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=_QUIET) as browser:
        yield browser


@contextmanager
def opened(browser, path, **options):
    """The page of a file. On leaving, it must have logged nothing, raised nothing and asked for no other address."""
    with browser.new_context(offline=True, **options) as context:
        context.set_default_timeout(120_000)
        page, events = context.new_page(), []
        page.on("console", lambda message: events.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: events.append(f"error: {error}"))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        yield page
        assert {event.partition("?")[0] for event in events} == {path.as_uri()}, events
