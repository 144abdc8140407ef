"""Turns a detector's class ids, which are free strings, into our kinds."""

from collections.abc import Sequence

from roadcast_core.errors import RoadcastError
from roadcast_core.scene import Kind

IGNORED = 255  # not a road user: such a box is dropped

# COCO's categories by their original number, from 1. Ten numbers ("-") were never used, and most detectors skip them.
_COCO = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,-,stop sign,parking meter,"
    "bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,-,backpack,umbrella,-,-,handbag,tie,suitcase,"
    "frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,-,"
    "wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,"
    "couch,potted plant,bed,-,dining table,-,-,toilet,-,tv,laptop,mouse,remote,keyboard,cell phone,microwave,oven,"
    "toaster,sink,refrigerator,-,book,clock,vase,scissors,teddy bear,hair drier,toothbrush"
)
_COCO_91 = _COCO.split(",")
_COCO_80 = [name for name in _COCO_91 if name != "-"]
_NUMBERINGS = {"coco": dict(enumerate(_COCO_80)), "coco91": dict(enumerate(_COCO_91, 1))}
_CLASSES: dict[str, int] = {kind.name.lower(): kind for kind in Kind} | {"ignore": IGNORED}
_BUILT_IN: dict[str, int] = {
    **dict.fromkeys(_COCO_91, IGNORED),
    **dict.fromkeys(("cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"), Kind.ANIMAL),
    **_CLASSES,
    "": Kind.UNKNOWN,
    "person": Kind.PEDESTRIAN,
    "cyclist": Kind.BICYCLE,
    "motorbike": Kind.MOTORCYCLE,
    "van": Kind.CAR,
    "train": Kind.BUS,
    "tram": Kind.BUS,
}


class ClassMap:
    """Our class names and COCO's, in any letter case, and then the user's entries in order."""

    def __init__(self, entries: Sequence[str], parameter: str) -> None:
        self._kinds = dict(_BUILT_IN)
        for entry in entries:
            label, equals, target = (part.strip() for part in entry.lower().rpartition("="))
            if not equals and target in _NUMBERINGS:
                self._kinds |= {str(number): _BUILT_IN[name] for number, name in _NUMBERINGS[target].items()}
            elif equals and target in _CLASSES:
                self._kinds[label] = _CLASSES[target]
            else:
                raise RoadcastError(
                    f"{parameter} cannot hold {entry!r}: an entry is coco, coco91 or LABEL=CLASS, "
                    f"and the classes are {', '.join(_CLASSES)}."
                )

    def kinds(self, labels: Sequence[bytes]) -> tuple[list[int], tuple[str, ...]]:
        """Each label's `Kind` or IGNORED, and the labels that the map lacks, which are UNKNOWN."""
        names = {label: label.decode(errors="replace").strip().lower() for label in set(labels)}
        found = {label: self._kinds.get(name, Kind.UNKNOWN) for label, name in names.items()}
        unmapped = sorted({name for name in names.values() if name not in self._kinds})
        return [found[label] for label in labels], tuple(unmapped)
