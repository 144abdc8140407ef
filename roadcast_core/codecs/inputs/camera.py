"""vision_msgs 4 detections, and the calibration that 2D boxes need."""

import struct
from dataclasses import dataclass
from hashlib import blake2b
from math import inf

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.codecs.cdr import COUNT
from roadcast_core.codecs.inputs import type_names, wire
from roadcast_core.codecs.inputs.class_map import IGNORED, ClassMap
from roadcast_core.codecs.types import deserialize
from roadcast_core.measurements import Boxes, CameraInfo, Detections, ImageBoxes
from roadcast_core.scene import Source

_SCORE = struct.Struct("<d")
_HYPOTHESIS_BYTES = (1 + wire.POSE + wire.COVARIANCE) * wire.DOUBLE  # from its score on
_BOX_3D_DOUBLES = wire.POSE + 3
_BOX_2D_DOUBLES = 5  # x, y, theta, size_x, size_y


@dataclass(frozen=True)
class _DetectionArray:
    """What the 2D and 3D messages share, without the boxes that the class map ignores."""

    stamp: int
    frame: str
    box: Floats
    kind: Ints
    score: Floats
    position_covariance: Floats
    ids: list[bytes]
    unmapped: tuple[str, ...]


def boxes_3d(data: bytes, classes: ClassMap) -> Detections:
    found = _detections(data, _BOX_3D_DOUBLES, classes)
    count = len(found.box)
    ids = b"".join(map(_uuid, found.ids))
    boxes = Boxes(
        position=found.box[:, :3],
        forward=wire.rotations(found.box[:, 3:7])[:, :, 0],
        velocity=np.full((count, 3), np.nan),
        size=found.box[:, 7:],
        position_covariance=found.position_covariance,
        velocity_covariance=np.zeros((count, 3, 3)),
        kind=found.kind,
        score=found.score,
        uuid=np.frombuffer(bytearray(ids), np.uint8).reshape(count, wire.UUID_BYTES),
    )
    return Detections(found.stamp, found.frame, Source.CAMERA, boxes, found.unmapped)


def boxes_2d(data: bytes, classes: ClassMap) -> ImageBoxes:
    found = _detections(data, _BOX_2D_DOUBLES, classes)
    centre, size = found.box[:, :2], found.box[:, 3:]
    return ImageBoxes(found.stamp, found.frame, centre, size, found.kind, found.score, found.unmapped)


def info(data: bytes) -> CameraInfo:
    message = deserialize(data, type_names.CAMERA_INFO)
    projection = message.p.reshape(3, 4)[:, :3] if message.p[0] else message.k.reshape(3, 3)
    if not projection[0, 0]:
        raise wire.UnusableMessage("the camera is not calibrated: K and P are zero")
    return CameraInfo(*wire.header_of(message), projection.copy())


def _uuid(name: bytes) -> bytes:
    if len(name) > wire.UUID_BYTES:
        return blake2b(name, digest_size=wire.UUID_BYTES).digest()
    return name.ljust(wire.UUID_BYTES, b"\0")


def _detections(data: bytes, box_doubles: int, classes: ClassMap) -> _DetectionArray:
    body, stamp, frame, position = wire.opened(data)
    box_at, hypothesis_at, labels, ids = _walk(body, position, box_doubles * wire.DOUBLE)
    kinds, unmapped = classes.kinds(labels)
    kind = np.array(kinds, np.uint8)
    kept = np.flatnonzero(kind != IGNORED)
    best = np.array(hypothesis_at, np.intp)[kept]
    # A detector that only clusters gives no hypothesis; its boxes still count in full.
    classified: Mask = best > 0
    score, covariance = np.ones(len(kept)), np.zeros((len(kept), 3, 3))
    score[classified] = wire.doubles(body, best[classified], np.arange(1))[:, 0]
    covariance[classified] = wire.doubles(body, best[classified], 1 + wire.POSE + wire.LINEAR_COVARIANCE)
    box = wire.doubles(body, box_at, np.arange(box_doubles))[kept]
    return _DetectionArray(stamp, frame, box, kind[kept], score, covariance, [ids[i] for i in kept.tolist()], unmapped)


def _walk(body: bytes, at: int, box_bytes: int) -> tuple[list[int], list[int], list[bytes], list[bytes]]:
    """Each detection's box position, best hypothesis position (0 for none), class id and id.

    Alignment is written out, as this loop is most of the cost of decoding a frame.
    """
    count, at = wire.counted(body, at)
    length_at, score_at = COUNT.unpack_from, _SCORE.unpack_from
    boxes, hypotheses, labels, ids = [], [], [], []
    for _ in range(count):
        at = ((at + 3) & -4) + 8  # past its own stamp
        at = (at + 4 + length_at(body, at)[0] + 3) & -4  # and frame
        results = length_at(body, at)[0]
        at += 4
        best, best_score, label = 0, -inf, b""
        for _ in range(results):
            start = at + 4
            end = start + length_at(body, at)[0]
            at = (end + 7) & -8
            score = score_at(body, at)[0]
            if score > best_score or not best:
                best, best_score, label = at, score, body[start : end - 1]
            at += _HYPOTHESIS_BYTES
        at = (at + 7) & -8
        boxes.append(at)
        hypotheses.append(best)
        labels.append(label)
        start = at + box_bytes + 4
        at = start + length_at(body, start - 4)[0]
        ids.append(body[start : at - 1])
    wire.check_end(body, at)
    return boxes, hypotheses, labels, ids
