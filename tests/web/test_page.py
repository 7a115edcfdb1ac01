import contextlib
import shutil
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from models.engine.adoptions import Adoptions
from models.stream.hashing import keys_of
from tests.brokers import Process, need
from tests.web.helpers import (
    MARKUP_HANDLE,
    MARKUP_HASHTAG,
    MARKUP_USER,
    TOKEN,
    Client,
    Held,
    adopt,
    new_engine,
    served,
    with_markup,
)

expect.set_options(timeout=60_000)
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A page that must raise no error, open no dialog and ask nothing of any other host."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def watch_for_a_tick(page, client):
    """Open the hashtag that is fastest just now, and say whether a candidate who was waiting is soon ticked off."""
    trends = client.ask("cascades").json["cascades"]
    hashtag = max(trends, key=lambda trend: trend["adopter_count"] - trend["curve"]["counts"][-4])["hashtag"]
    published = client.ask("cascade", hashtag=hashtag).json["published"]
    if not published:
        return False
    place = urlencode({"hashtag": hashtag, "after": published[0]["adopter_count"]})
    page.goto(f"{client.url}/#{place}")
    page.locator(f'.tabs [aria-current][href="#{place}"]').wait_for()
    ticks = page.locator(".came-true").count()
    with contextlib.suppress(PlaywrightTimeout):
        page.locator(".came-true").nth(ticks).wait_for(timeout=4000)
        return True
    return False


def test_a_prediction_in_the_demo_comes_true_on_the_page(page, tmp_path):
    with Process(tmp_path, "demo").ready() as demo:
        demo.reaches("uptake_graded_predictions_total", 1000)
        page.goto(f"http://127.0.0.1:{demo.port}/")
        demo.until(lambda: watch_for_a_tick(page, Client(demo.port)), "a waiting candidate to be ticked off")
        expect(page.locator("#state")).to_have_text("Live")
        expect(page.locator("#health")).to_contain_text("Most-frequent baseline")
        for drawn in (".trend .line", ".plane .adopter", ".plane .hit", ".reasons h3"):
            expect(page.locator(drawn).first).to_be_attached()
    expect(page.locator("#notice")).to_contain_text("Uptake does not answer")
    expect(page.locator("#state")).to_have_text("Offline")


def test_markup_stays_text_and_the_page_follows_the_engine(page):
    engine, handle = with_markup(), f"@{MARKUP_HANDLE}"

    async def change(work):
        work()

    with served(Held(engine)) as client:
        page.goto(client.url)
        page.locator(".trend", has_text=MARKUP_HASHTAG).click()
        expect(page.locator("#detail h1")).to_have_text(f"#{MARKUP_HASHTAG}")
        expect(page.locator(".candidates li")).to_have_text(f"1{handle}not yet")
        client.within(change(lambda: adopt(engine, MARKUP_HASHTAG, MARKUP_USER)))
        expect(page.locator(".candidates li")).to_have_text(f"✓{handle}adopted")
        expect(page.locator(".reasons h2")).to_have_text(f"Why {handle}")

        page.get_by_role("searchbox").fill("<script>")
        expect(page.locator("#matches .name")).to_have_text(handle)
        assert page.locator("body :is(script, b, img:not(.brand img))").count() == 0
        page.keyboard.press("Enter")
        expect(page.locator("#detail h1")).to_have_text(handle)
        expect(page.locator(".title")).to_contain_text(MARKUP_USER)
        expect(page.locator(".neighbours li")).to_have_count(3)
        assert page.locator("body :is(script, b, img:not(.brand img))").count() == 0

        client.within(change(lambda: engine.erase(keys_of([MARKUP_USER]).tolist())))
        expect(page.locator("#detail")).to_contain_text("No user has the id")


def test_it_fits_a_phone_even_with_long_names(page):
    engine, hashtag = with_markup(), "long" * 100
    adopt(engine, hashtag, "ann", "bob", "w" * 300)
    page.set_viewport_size(PHONE)
    with served(Held(engine)) as client:
        for place, shown in (({}, ".trend"), ({"hashtag": hashtag}, ".plane"), ({"user": "w" * 300}, ".neighbours")):
            page.goto(f"{client.url}/#{urlencode(place)}")
            expect(page.locator(shown).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.get_by_text("Rising hashtags").click()
        expect(page.locator("#rising")).to_be_visible()


def test_a_longer_window_shows_hashtags_that_are_over(page):
    engine = with_markup()
    engine.take(Adoptions(list("abcdefgh"), ["tea"] * 8, np.full(8, engine.state.clock.times.max() + 86_400_000)))
    with served(Held(engine)) as client:
        page.goto(client.url)
        expect(page.locator(".trend")).to_have_count(1)
        page.get_by_label("new adopters in").select_option(label="7 days")
        expect(page.locator(".trend")).to_have_count(len(engine.hashtags))


def test_it_asks_for_the_token_and_then_says_that_nothing_is_spreading(page):
    with served(Held(new_engine()), host="0.0.0.0", token=TOKEN) as client:
        assert page.goto(client.url).status == 401
        for token, shown in (("a wrong guess", "That is not the token"), (TOKEN, "Nothing is spreading yet")):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Open").click()
            expect(page.get_by_text(shown)).to_be_visible()
        assert TOKEN not in page.url
        page.get_by_role("searchbox").fill("jazz")
        expect(page.locator("#matches")).to_have_text("No hashtag or user matches.")
