"""An inspection as the terminal shows it."""

from textwrap import fill

from drive_analysis.inspection.finding import Finding
from drive_analysis.inspection.inspection import Inspection
from drive_analysis.inspection.survey import TopicSurvey
from drive_analysis.inspection.topics import choice_of

WIDTH = 118
_COLUMNS = ("Topic", "Type", "Messages", "Hz", "Longest gap, s", "Received - stamp, s", "Frame", "Input")


def inspection_text(inspection: Inspection) -> str:
    bag = inspection.bag
    lines = [f"{bag.path}: {bag.duration:.1f} s, {bag.counts.total()} messages on {len(bag.topics)} topics."]
    if made_by := bag.metadata.get("roadcast"):
        lines.append(f"Written by roadcast {made_by.get('version')}.")
    routes = choice_of(inspection.survey, inspection.parameters).routes
    rows = [
        (*_cells(topic), ", ".join(route.input for route in routes if route.topic == name))
        for name, topic in inspection.survey.items()
    ]
    widths = [max(map(len, column)) for column in zip(_COLUMNS, *rows, strict=True)]
    lines += ["", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in (_COLUMNS, *rows)), ""]
    lines += map(_paragraph, inspection.findings)
    if inspection.trial:
        lines += ["", f"A trial with these settings gave {inspection.trial}."]
    # Names come from the bag, and must not steer the terminal.
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in "\n".join(lines))


def _cells(topic: TopicSurvey) -> tuple[str, ...]:
    lag = f"{topic.lag:.3f}" if topic.lag is not None else "stamped zero" * bool(topic.zero_stamps)
    timing = (f"{topic.rate:.1f}", f"{topic.longest_gap:.2f}") if topic.rate else ("", "")
    return topic.name, topic.type.replace("/msg/", "/"), str(topic.count), *timing, lag, ", ".join(topic.frames)


def _paragraph(finding: Finding) -> str:
    label = f"{finding.verdict.name:7}"
    return fill(finding.text, WIDTH, initial_indent=label, subsequent_indent=" " * len(label), break_on_hyphens=False)
