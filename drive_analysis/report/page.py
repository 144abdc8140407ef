"""Puts the page together from an output bag."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from string import Template

from drive_analysis.hindsight.journal import Journal
from drive_analysis.hindsight.review import Review, review
from drive_analysis.report import contents
from drive_analysis.report.film import ELLIPSE_POINTS, FRAMES_PER_REEL, UNIT, Film
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file
from roadcast_core.published import PublishedForecast

HERE = Path(__file__).parent
SCRIPTS = ("film.js", "view.js", "timelines.js", "player.js")
SUFFIXES = (".html", ".htm")


def write_report(forecasts: Iterable[PublishedForecast], name: str, output: Path) -> Review:
    if output.suffix.lower() not in SUFFIXES or output.is_dir():
        raise RoadcastError(f"The report is one HTML file, so it cannot be {output}: give a name that ends in .html.")
    journal, film = Journal(), Film()
    for forecast in forecasts:
        if journal.add(forecast):
            film.offer(journal.frames.length - 1, journal.t, journal.pose, forecast)
    reviewed = review(journal)
    output.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(output) as partial:
        partial.write_text(_page(name, reviewed, film), encoding="utf-8")
    return reviewed


def _page(name: str, reviewed: Review, film: Film) -> str:
    drive = {
        "name": name,
        "summary": contents.summary(reviewed),
        "figures": contents.figures(reviewed),
        "pathErrors": [asdict(error) for error in reviewed.path_errors],
        "events": [contents.listed(event) for event in reviewed.events],
        "timelines": contents.timelines(reviewed, film.shown),
        "unit": UNIT,
        "framesPerReel": FRAMES_PER_REEL,
        "ellipsePoints": ELLIPSE_POINTS,
    }
    reels = (f'<script id="reel{n}" type="text/plain">{reel}</script>' for n, reel in enumerate(film.reels()))
    return Template(_source("page.html")).substitute(
        style=_source("style.css"),
        script="\n".join(map(_source, SCRIPTS)),
        # With no "<" left, no name can close the element that holds it.
        drive=json.dumps(drive, separators=(",", ":")).replace("<", r"\u003c"),
        reels="\n".join(reels),
    )


def _source(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")
