"""Scores the tracker on KITTI with py-motmetrics: `python -m benchmarks.tracking DATA`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import motmetrics
import numpy as np
from scipy.optimize import linear_sum_assignment

from drive_logs.datasets import kitti
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import norm, to_frame
from roadcast_core.scene import Kind
from scene_fusion.fusion import track

GATES = {Kind.CAR: 2.0, Kind.PEDESTRIAN: 1.0, Kind.BICYCLE: 1.0}  # m between centres, seen from above
RANGE = 40.0  # m
HALF_VIEW = np.radians(38)  # KITTI labels only what its camera saw
CONFIDENT = 0.8
METRICS = ["mota", "idf1", "recall", "precision", "num_switches"]

Frame = tuple[Ints, Ints, Floats, Floats]  # ids, kinds, centres and confidence


def tracker(drive: kitti.KittiDrive) -> Iterator[Frame]:
    """The first scene at or after each labelled frame, taken back to that frame's time."""
    scenes = list(track(drive.arrivals()))
    stamps = drive.truth.stamps
    for stamp, index in zip(stamps, np.searchsorted([scene.stamp for scene in scenes], stamps), strict=True):
        scene = scenes[min(index, len(scenes) - 1)]
        users, since = scene.users, (scene.stamp - stamp) / 1e9
        centres = to_frame(users.position - users.velocity * since, np.array([-scene.ego.speed * since, 0, 0]))
        yield users.id, users.kind, centres, users.existence


def nearest_neighbour(drive: kitti.KittiDrive) -> Iterator[Frame]:
    """The baseline: each confident detection takes the id of the nearest one within 2.5 m in the frame before."""
    ids, before, next_id = np.zeros(0, int), np.zeros((0, 2)), 0
    for frame in range(len(drive.truth.t)):
        boxes = drive.detections.take((drive.frames == frame) & (drive.detections.score >= CONFIDENT))
        centres = boxes.position[:, :2]
        distance = norm(centres[:, None] - before)
        rows, columns = linear_sum_assignment(np.minimum(distance, 2.5))
        near = distance[rows, columns] < 2.5
        new = next_id + np.arange(len(centres))
        new[rows[near]] = ids[columns[near]]
        ids, before, next_id = new, centres, next_id + len(centres)
        yield ids, boxes.kind, centres, boxes.score


def scored(drive: kitti.KittiDrive, frames: list[Frame], kind: Kind, least: float) -> motmetrics.MOTAccumulator:
    accumulator, truth = motmetrics.MOTAccumulator(auto_id=True), drive.truth
    for labels, (ids, kinds, centres, confidence) in zip(truth.relative, frames, strict=True):
        wanted = np.flatnonzero((truth.kind == kind) & in_view(labels))
        # A track on something labelled but not scored, such as a truck or a car just out of range, is no error.
        unscored = np.concatenate([labels[truth.kind == Kind.UNKNOWN], labels[(truth.kind == kind) & ~in_view(labels)]])
        distance = norm(labels[wanted, None] - centres)
        near = distance < GATES[kind]
        excused = (norm(unscored[:, None] - centres) < GATES[kind]).any(0) | ~in_view(centres)
        rows = (kinds == kind) & (confidence >= least) & (near.any(0) | ~excused)
        accumulator.update(wanted, ids[rows], np.where(near, distance, np.nan)[:, rows])
    return accumulator


def in_view(centres: Floats) -> Mask:
    return (norm(centres) < RANGE) & (np.abs(np.arctan2(centres[:, 1], centres[:, 0] - 1.1)) < HALF_VIEW)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    drives = list(kitti.drives(parser.parse_args().data))
    tracks, linked = ([list(method(drive)) for drive in drives] for method in (tracker, nearest_neighbour))
    methods = ("all tracks", tracks, 0.0), (f"existence over {CONFIDENT}", tracks, CONFIDENT), ("baseline", linked, 0.0)
    print("| Class | Output | MOTA | IDF1 | Recall | Precision | Id switches |\n" + "|---" * 7 + "|")
    for kind in GATES:
        for name, runs, least in methods:
            accumulators = [scored(drive, frames, kind, least) for drive, frames in zip(drives, runs, strict=True)]
            total = (
                motmetrics.metrics.create().compute_many(accumulators, metrics=METRICS, generate_overall=True).iloc[-1]
            )
            figures = " | ".join(f"{total[metric]:.2f}" for metric in METRICS[:-1])
            print(f"| {kind.name.lower()} | {name} | {figures} | {total['num_switches']:.0f} |")


if __name__ == "__main__":
    main()
