"""Class ids that a camera's class map lacks."""

from collections.abc import Iterator

from drive_analysis.inspection.evidence import Evidence
from drive_analysis.inspection.finding import Finding, Verdict
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters

MAX_LISTED = 10


def class_maps(evidence: Evidence, parameters: Parameters) -> Iterator[Finding]:
    for name, sensor in evidence.sensors.items():
        camera, labels = parameters.inputs[name], sorted(sensor.unmapped_labels, key=lambda label: (len(label), label))
        if not (labels and isinstance(camera, CameraParameters)):
            continue
        text = f"{name} reports the classes {', '.join(labels[:MAX_LISTED])}, "
        if all(label.isdecimal() for label in labels) and not camera.class_map:
            # Cars are the commonest class on a road: 2 where COCO is counted from 0, and 3 from 1.
            numbering = "coco91" if "3" in labels and not {"0", "2"} & set(labels) else "coco"
            text += "taken to be COCO's numbers. If they are not, list them as LABEL=CLASS, such as 0=car."
            yield Finding(Verdict.CHECK, text, {f"{name}.class_map": (numbering,)})
        else:
            yield Finding(Verdict.CHECK, text + f"which are unknown: add LABEL=CLASS entries to {name}.class_map.")
