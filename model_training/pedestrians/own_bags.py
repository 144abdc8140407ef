"""A user's bags as samples, labelled by hindsight, and fine-tuning on them."""

from pathlib import Path

import numpy as np

from model_training.futures import with_futures
from model_training.pedestrians.bystanders import add_bystanders
from model_training.pedestrians.fitting import BATCH, fit
from model_training.pedestrians.samples import Samples, samples_of
from model_training.pedestrians.scoring import HORIZON, score_table, scored
from model_training.pedestrians.storage import restore, save
from model_training.recordings import prepared
from model_training.reporting import write_report
from model_training.request import Request
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.timebase import FRAME, PATH_TIMES
from roadcast_runtime.bag_inputs import read_arrivals
from scene_fusion.fusion import track

STRIDE = 10  # frames between samples
CLIPS_PER_BAG = 2**32
CLIP_TIME = 30.0  # s; everyone first seen within one such stretch of a bag belongs to one clip
HELD_OUT_EVERY = 5
LEARNING_RATE = 1e-3
EPOCHS, FEWEST_STEPS, MOST_STEPS = 5, 20, 5000


def bag_samples(request: Request) -> Samples:
    parts = [part for part in prepared(_from_bag, request.recordings, request) if part]
    if not parts:
        raise RoadcastError(f"No pedestrian or cyclist in these bags is tracked for {HORIZON:g} s on end.")
    return Samples.stacked(parts)


def _from_bag(path: Path, number: int, parameters: Parameters) -> Samples | None:
    parts = []
    clip_of_track: dict[int, int] = {}
    labelled = with_futures(track(read_arrivals(path, parameters), parameters), PATH_TIMES[1:], STRIDE)
    for count, (scene, future) in enumerate(labelled):
        if scene.users.is_vulnerable.any():
            current = number * CLIPS_PER_BAG + int(count * STRIDE * FRAME / CLIP_TIME)
            clip = np.array([clip_of_track.setdefault(each, current) for each in scene.users.id.tolist()])
            parts.append(samples_of(scene, future, clip))
    return Samples.stacked(parts) if parts else None


def fine_tune(request: Request) -> None:
    """Goes on from `pedestrians.model`. A fifth of the clips is kept back, to show whether that helped."""
    if {"train_interaction", "train_loss"} & request.parameters.pedestrians.model_dump(exclude_defaults=True).keys():
        raise RoadcastError("Training on bags keeps the interaction and loss of pedestrians.model; leave both unset.")
    network, samples = restore(request.parameters), bag_samples(request)
    clips = np.unique(samples.clip)
    if len(clips) < 2:
        raise RoadcastError(
            f"All the people in these bags appear within {CLIP_TIME:g} s, which leaves none to test on."
        )
    held_out = np.isin(samples.clip, clips[::-HELD_OUT_EVERY])
    lessons, test = samples.take(~held_out), samples.take(held_out)
    before = scored(network, test)
    steps = request.effort * float(np.clip(EPOCHS * len(lessons) / BATCH, FEWEST_STEPS, MOST_STEPS))
    fit(network, lessons, np.ones(len(lessons)), steps, rate=LEARNING_RATE, disturb=add_bystanders)
    after = scored(network, test)
    path = save(network, request.output)
    better = after.errors[:, 0].mean() < before.errors[:, 0].mean()
    write_report(
        path.with_suffix(".md"),
        "# Pedestrian and cyclist paths, fine-tuned",
        f"{network.design.title}, trained further on {len(lessons)} samples from {len(request.recordings)} bag(s). "
        f"The labels are the tracker's later positions. Errors at {HORIZON:g} s, on people who were kept back:",
        score_table({"Before": before, "After": after}),
        f"To use it, set `pedestrians.model` to `{path.name}` in this folder."
        if better
        else "The likeliest path did not improve: keep the model that you had, or record more.",
    )
