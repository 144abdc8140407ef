"""The forecast stage's CPU cost, and with `--report` the size and opening time of the page for an hour's drive."""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from drive_analysis.report.page import write_report
from drive_logs.scripted import crowd
from drive_logs.sensors import NOISY, sense
from planner_feed.forecaster import forecast
from roadcast_core.codecs.forecast import decode_forecast, published
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Forecast
from roadcast_core.published import PublishedForecast
from roadcast_core.timebase import FRAME, FRAME_NS
from roadcast_runtime.outputs import FORECAST, OUTPUTS
from roadcast_runtime.pipeline import Pipeline

REPORT_ROAD_USERS = 32


def crowded(count: int, seconds: float) -> list[Forecast]:
    return list(Pipeline(Parameters()).run(sense(crowd(count, seconds), NOISY)))


def stage() -> None:
    frames = crowded(64, 6)[50:]
    encoded = {frame: FORECAST.encode(frame) for frame in frames}
    steps: dict[str, Callable[[Forecast], object]] = {
        "checking and joining": lambda f: forecast(f.scene, f.cut_ins, f.trajectories, f.risks),
        **{output.topic: output.encode for output in OUTPUTS},
        "decoding a forecast": lambda f: decode_forecast(encoded[f]),
    }
    for name, step in steps.items():
        start = time.process_time()
        for frame in frames:
            result = step(frame)
        size = f", {len(result) / 1000:.0f} kB" if isinstance(result, bytes) else ""
        print(f"{name}: {(time.process_time() - start) / len(frames) * 1000:.2f} CPU ms{size}")


def an_hour_of(frames: Sequence[PublishedForecast]) -> Iterator[PublishedForecast]:
    """The same stretch again and again, with new tracks each time."""
    for number in range(round(3600 / FRAME)):
        lap, frame = number // len(frames), frames[number % len(frames)]
        objects = replace(frame.objects, id=frame.objects.id + 1000 * lap)
        yield replace(frame, stamp=frames[0].stamp + number * FRAME_NS, objects=objects)


def report() -> None:
    from playwright.sync_api import sync_playwright

    frames = [published(frame) for frame in crowded(REPORT_ROAD_USERS, 30)]
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        path, start = Path(folder, "hour.html"), time.process_time()
        write_report(an_hour_of(frames), "hour", path)
        print(f"report: {path.stat().st_size / 1e6:.0f} MB, written in {time.process_time() - start:.0f} CPU s")
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#clock:not(:empty)")
        opened = time.perf_counter()
        page.evaluate("seek(3000)")
        print(f"first picture after {opened - start:.1f} s, and a jump in {time.perf_counter() - opened:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", action="store_true")
    (report if parser.parse_args().report else stage)()
