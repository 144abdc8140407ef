"""The page, in a real headless Chromium."""

import shutil
from dataclasses import replace

import pytest
from planner import known_drive

from drive_analysis.report.page import write_report
from drive_logs.scripted import cut_in
from drive_logs.sensors import sense
from roadcast_cli.main import main
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import write_arrivals

playwright = pytest.importorskip("playwright.sync_api")

AWKWARD_NAME = "</script><b id=bold>$drive &amp; <!-- Straße"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The known drive twice, with a gap between: two reels."""
    path = tmp_path_factory.mktemp("report") / "drive.html"
    first = list(known_drive.forecasts())
    second = [replace(f, stamp=f.stamp + 99 * SECOND, objects=replace(f.objects, id=f.objects.id + 10)) for f in first]
    write_report(first + second, AWKWARD_NAME, path)
    return path


@pytest.fixture
def opened(browser):
    """Opens a page, and afterwards checks that it raised no error and asked for nothing but itself."""
    page, problems = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type != "error" or problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))

    def open_page(path):
        page.goto(path.as_uri())
        page.wait_for_selector("#clock:not(:empty)")
        return page

    yield open_page
    page.close()
    assert problems == []


def shows(page, selector, text):
    playwright.expect(page.locator(selector)).to_contain_text(text, timeout=60_000)


def test_scores_are_shown_and_names_stay_text(opened, report):
    page = opened(report)
    assert page.text_content("#name") == AWKWARD_NAME
    assert page.locator("#bold").count() == 0
    assert page.locator("#figures b").all_text_contents() == ["1.5 s", "2", "2", "0.25 m", "0.25 m"]
    assert page.locator("#errors tr").count() == 6


def test_keyboard_scrubber_and_events_move_the_player(opened, report):
    page = opened(report)
    for key, clock in (("Home", "0:00.0"), ("ArrowRight", "0:00.2"), ("Shift+ArrowRight", "0:05.2"), ("n", "0:06.7")):
        page.keyboard.press(key)
        shows(page, "#clock", f"{clock} /")
    page.get_by_role("button", name="People").click()
    assert page.locator("#events li:visible").count() == 2
    page.locator("#events li:visible button").last.click()
    shows(page, "#clock", "0:25.2 /")
    shows(page, "#risk", "HIGH")
    page.locator("#scrubber").fill("3")
    shows(page, "#risk", "LOW")
    page.keyboard.press("End")
    page.locator("#scrubber").fill("29.5")
    page.keyboard.press("Space")
    shows(page, "#clock", "0:29.8 /")
    playwright.expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_the_page_unpacks_and_draws_what_was_forecast(opened, report):
    page = opened(report)
    truth = known_drive.drive()
    user = page.evaluate("async () => (await framesBetween(frameAt(6), frameAt(6)))[0].users.get(1)")
    assert user["position"] == pytest.approx(truth.position_at(6)[0], abs=0.05)
    assert user["paths"][0]["offsets"][6] == pytest.approx(truth.position_at(9)[0] - truth.position_at(6)[0], abs=0.05)
    pixel = """async (t) => {
        await seek(t);
        const view = byId("view"), scale = view.width / state.span;
        const [x, y] = [view.width * EGO_AT + 13.6 * scale, view.height / 2 + 4.2 * scale];
        return [...view.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)];
    }"""
    assert page.evaluate(pixel, 1.0) == [0x62, 0xA8, 0xFF]  # track 2, on our right
    assert page.evaluate(pixel, 2.5) == [0xFF, 0xB6, 0x3D]  # while it is warned of


def test_one_forecast_of_an_empty_road_still_makes_a_page(opened, tmp_path):
    first = next(known_drive.forecasts())
    tables = {name: getattr(first, name).take(slice(0)) for name in ("objects", "cut_ins", "pedestrians")}
    write_report([replace(first, **tables)], "empty", tmp_path / "empty.html")
    shows(opened(tmp_path / "empty.html"), "#figures", "nobody cut in")


def test_the_command_reports_a_replay_and_refuses_the_rest(opened, tmp_path, capsys):
    sensors, forecasts = str(write_arrivals(tmp_path / "in.mcap", sense(cut_in()))), str(tmp_path / "out.mcap")
    assert main(["replay", sensors, "--output", forecasts]) == main(["report", forecasts]) == 0
    shows(opened(tmp_path / "out.html"), "#figures", "1 of 1 warned before the line")
    for arguments, cause in (([sensors], "roadcast replay"), ([forecasts, "--output", forecasts], ".html")):
        capsys.readouterr()
        assert main(["report", *arguments]) == 1
        assert cause in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mcap", "out.html", "out.mcap"]
