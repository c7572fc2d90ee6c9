"""The report, in headless browsers."""

import csv
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import vrdjax
from tests.support import annotation, moving_square, run, save, write_video
from tests.tasks.relation.metrics.test_scores import relation

MARKUP = "=</script><img src=x onerror=alert(1)>"
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
TITLES = "subject_id,predicate,object_id,begin_frame,end_frame,score"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    path = shutil.which(request.param) or (
        request.param == "chromium" and shutil.which("google-chrome")
    )
    if not path:
        pytest.skip(f"{request.param} is not on the PATH")
    options = {"args": QUIET.split()} if request.param == "chromium" else {"channel": "moz-firefox"}
    with sync_playwright() as playwright:
        yield getattr(playwright, request.param).launch(executable_path=path, **options)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(color_scheme="null"), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or problems.append(r.url))
    yield page
    page.close()
    assert not problems


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """Of three annotated videos, `a` has a hit and a false relation, and `c` no predictions."""
    folder = tmp_path_factory.mktemp("judged")
    for name in "abc":
        save(folder / "set" / "test" / f"{name}.json", annotation(name))
    ids = {"subject_id": 0, "object_id": 3}
    found = {
        "b": [relation("chase", 0.2, 3) | ids],
        "a": [relation("chase", 0.9) | ids, relation(MARKUP, 0.4, 3) | ids],
    }
    vrdjax.report(save(folder / "p.json", found), folder / "r.html", folder / "set", "test")
    return folder


@pytest.fixture(scope="module")
def hour(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("hour"), np.random.default_rng(0)
    tracks = [
        f"{k},{name},giant panda,{60 * n},50,{60 * n + 50},150"
        for n, name in enumerate("abcdef")
        for k in range(0, 18_001, 5)
    ]
    rows = [
        f"{a},stands_far_behind,{b},{begin},{begin + 50},{1 - k / 20_000}"
        for k, begin in enumerate(rng.integers(17_000, size=20_000))
        for a, b in [rng.choice(list("abcdef"), 2, replace=False)]
    ]
    (folder / "t.csv").write_text("\n".join(["frame,id,class,x1,y1,x2,y2", *tracks]))
    (folder / "r.csv").write_text("\n".join([TITLES, *rows]))
    run(
        "report",
        "--predictions",
        folder / "r.csv",
        "--tracklets",
        folder / "t.csv",
        "--size",
        "400x200",
        "--fps",
        5,
        "--out",
        folder / "r.html",
    )
    return (folder / "r.html").as_uri()


def test_scores_are_those_of_evaluate(judged, page):
    page.goto((judged / "r.html").as_uri())
    expected = vrdjax.evaluate(judged / "set", "test", judged / "p.json")["mAP"]
    expect(page.locator("#scores b").first).to_have_text(f"{expected:.1f}")
    expect(page.locator("#coverage")).to_contain_text("2 of 3 videos")
    page.click("th >> text=AP")
    page.click("th >> text=AP")
    expect(page.locator("tbody tr").first.locator("td")).to_have_text(["a", "100.0", "1", "1", "0"])


def test_filters_causes_and_charts(judged, page):
    page.goto((judged / "r.html").as_uri() + "#video=a")
    rows = page.locator("#rows .row")
    expect(rows.locator("> :first-child")).to_have_text(
        ["dog #0 chase ball #3", f"dog #0 {MARKUP} ball #3"]
    )
    expect(rows).to_have_class(["row hit", "row false"])
    expect(rows.last).to_contain_text("wrong predicate; true: dog #0 chase ball #3")
    expect(page.locator("img")).to_have_count(0)
    page.select_option("#predicates", MARKUP)
    page.fill("#threshold", "0.5")
    expect(page.locator("#empty")).to_contain_text("the threshold of 0.5")
    page.click("#empty >> text=the predicate")
    expect(rows).to_have_class(["row hit"])
    page.select_option("#videos", "b")
    expect(page.locator("#threshold")).to_have_value("0.5")
    page.locator("#charts button", has_text="wrong predicate").first.click()
    expect(page.locator("#videos")).to_have_value("a")
    expect(rows).to_have_class(["row false"])


def test_the_view_survives_reload_and_back(judged, page):
    def shown():  # After Back in Firefox, Playwright's locators wait for a load that never comes.
        return page.evaluate(
            """[[...document.querySelectorAll("#rows .row")].map((row) => row.className),
                $("videos").value, $("time").textContent.match(/frame (\\d+)/)[1],
                document.querySelector("#outcomes .false input").checked]"""
        )

    page.goto((judged / "r.html").as_uri() + "#video=b")
    page.select_option("#videos", "a")
    page.uncheck("#outcomes .false input")
    page.click("#rows .row > :first-child")
    page.fill("#scrubber", "4")
    (judged / "other.html").write_text("<p>Elsewhere</p>")
    for leave in ("location.reload()", "location = 'other.html'"):
        page.evaluate(f"setTimeout(() => {leave})")
        page.wait_for_timeout(700)
        if "other" in leave:
            expect(page.locator("p")).to_have_text("Elsewhere")
            page.evaluate("setTimeout(() => history.back())")
            page.wait_for_timeout(700)
        assert shown() == [["row hit chosen"], "a", "4", False]
    page.evaluate("setTimeout(() => history.back())")
    page.wait_for_timeout(500)
    assert shown()[1] == "b"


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
    expect(page.locator("#time")).to_have_text("frame 12, 0:01.2")
    expect(footage).to_have_js_property("currentTime", 1.25)
    assert not page.locator("#canvas").evaluate(is_drawn)
    page.click("#play")
    expect(page.locator("#time")).to_have_text("frame 19, 0:01.9")


def test_an_hour_of_20_000_relations_on_a_phone(hour, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(hour)
    expect(page.locator("#count")).to_have_text("20000 of 20000 relations")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    is_cut = "r => r.scrollHeight > r.clientHeight || r.scrollWidth > r.clientWidth"
    assert not page.locator("#rows .row").evaluate_all(f"rows => rows.some({is_cut})")
    page.locator("#timeline").evaluate("box => box.scrollTop = box.scrollHeight")
    expect(page.locator("#rows .row").last).to_have_attribute("data-index", "19999")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#rows .chosen")).to_have_attribute("data-index", "1")
    page.click("#axis")
    assert int(page.input_value("#scrubber")) == pytest.approx(9000, abs=100)
    size = page.locator("#canvas").bounding_box()
    page.click("#canvas", position={"x": 85 / 400 * size["width"], "y": size["height"] / 2})
    expect(page.locator("#objects")).to_have_value("giant panda #b")
    assert all("#b" in text for text in page.locator("#rows .row").all_inner_texts())


def test_the_filtered_rows_are_saved_as_text(judged, page):
    page.goto((judged / "r.html").as_uri() + "#video=a&hide=hit")
    page.evaluate(
        "() => { URL.createObjectURL = (blob) => { window.saved = blob; }; "
        "HTMLAnchorElement.prototype.click = () => {}; }"
    )
    page.click("#save")
    (row,) = csv.DictReader(page.evaluate("saved.text()").splitlines())
    assert (row["subject_id"], row["predicate"], row["cause"]) == (
        "0",
        f"'{MARKUP}",
        "wrong_predicate",
    )
