"""The report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import vrdjax
from tests.support import annotation, moving_square, save, write_video
from tests.tasks.relation.metrics.test_scores import relation

MARKUP = "</script><img src=x onerror=alert(1)>"
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


@pytest.fixture
def page():
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser, args=QUIET.split()).new_page()
        problems = []
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or problems.append(r.url))
        yield page
        assert not problems


def test_outcomes_filters_and_charts(tmp_path, page):
    for name in "ab":
        save(tmp_path / "set" / "test" / f"{name}.json", annotation(name))
    found = {"a": [relation("chase", 0.9), relation(MARKUP, 0.4, 3)], "b": []}
    vrdjax.report(save(tmp_path / "p.json", found), tmp_path / "r.html", tmp_path / "set", "test")
    page.goto((tmp_path / "r.html").as_uri())

    rows = page.locator("#timeline .row")
    expect(rows).to_have_text(["dog #1 chase ball #20.90", f"dog #1 {MARKUP} ball #20.40"])
    expect(rows).to_have_class(["row hit", "row false"])
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("#scores b").first).to_have_text("50.0")
    expect(page.locator("#charts")).to_contain_text("wrong predicate1")
    page.select_option("#predicates", MARKUP)
    expect(rows).to_have_class(["row false"])
    page.select_option("#predicates", "")
    page.fill("#threshold", "0.5")
    expect(rows).to_have_class(["row hit"])
    page.select_option("#videos", "1")
    expect(rows).to_have_class(["row missed"])


def test_the_scrubber_moves_the_video_and_the_boxes(tmp_path, page):
    clip = write_video(tmp_path / "clip.mp4", [moving_square(k, (160, 64)) for k in range(20)])
    found = save(tmp_path / "p.json", {"clip": [relation("chase", 1)]})
    vrdjax.report(found, tmp_path / "r.html", video=clip)
    page.goto((tmp_path / "r.html").as_uri())

    footage = page.locator("#footage")
    is_drawn = "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"
    expect(footage).to_have_js_property("videoWidth", 160)
    assert page.locator("#canvas").evaluate(is_drawn)
    page.fill("#scrubber", "12")
    expect(page.locator("#time")).to_have_text("frame 12, 1.2 s")
    expect(footage).to_have_js_property("currentTime", 1.25)
    assert not page.locator("#canvas").evaluate(is_drawn)
    page.click("#play")
    expect(page.locator("#time")).to_have_text("frame 19, 1.9 s")
