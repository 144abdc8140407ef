"""`roadcast evaluate pedestrians`: the model of `pedestrians.model` as deployed, and the standard benchmark."""

from itertools import islice
from pathlib import Path

import numpy as np

from drive_logs.datasets import kitti
from model_training.pedestrians import card
from model_training.pedestrians.benchmark import standard_table
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.own_bags import bag_samples
from model_training.pedestrians.plots import calibration_plot
from model_training.pedestrians.public_data import held_out_sets, thinned
from model_training.pedestrians.samples import Samples, samples_of, true_future
from model_training.pedestrians.scoring import HORIZON, score_table, scored
from model_training.pedestrians.storage import restore
from model_training.reporting import write_report
from model_training.request import Request
from model_training.tracking import TrackedFrame
from roadcast_core.scene import Kind
from scene_fusion.fusion import track

PEOPLE = (Kind.PEDESTRIAN, Kind.BICYCLE)
KITTI_STRIDE = 5  # frames, so that each sample falls on a detection


def evaluate(request: Request) -> None:
    network = restore(request.parameters)
    if request.recordings:
        table = score_table({"Your bags": scored(network, bag_samples(request))})
        sections = [f"Errors at {HORIZON:g} s, against the tracker's later positions.", table]
    else:
        sections = [*deployed_sections(network, request), *benchmark_sections(request)]
    write_report(request.output / "evaluation.md", "# Pedestrian and cyclist paths", *sections)


def deployed_sections(network: SocialLstm, request: Request) -> list[str]:
    clean, noisy = (
        {name: scored(network, samples) for name, samples in held_out_sets(request.data, noise, request.effort).items()}
        for noise in (False, True)
    )
    real = _kitti_samples(request.data, request.effort)
    by_age = {"Tracked for 1.92 s or more": real.has_full_history, "Younger tracks": ~real.has_full_history}
    on_kitti = {name: scored(network, real.take(rows)) for name, rows in by_age.items() if rows.any()}
    return [
        card.DEPLOYED,
        score_table(clean),
        calibration_plot(request.output / "pedestrians_calibration.png", clean),
        card.NOISY,
        score_table(noisy),
        card.KITTI,
        score_table(on_kitti),
    ]


def benchmark_sections(request: Request) -> list[str]:
    return [card.BENCHMARK, standard_table(request.data, request.effort, request.seed)]


def _kitti_samples(data: Path, effort: float) -> Samples:
    drives = [drive for drive in kitti.drives(data) if np.isin(drive.truth.kind, PEOPLE).any()]
    parts = []
    for clip, drive in enumerate(thinned(drives, effort)):
        for scene in islice(track(drive.arrivals()), 0, None, KITTI_STRIDE):
            frame = TrackedFrame(drive.truth, scene, drive.truth.time_of(scene.stamp))
            parts.append(samples_of(scene, true_future(frame, frame.columns()), np.full(len(scene.users), clip)))
    return Samples.stacked(parts)
