"""CPU time per frame of both stacks, in one process on the same messages. Neither pays for DDS here."""

import gc
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch

import torch
from rclpy.serialization import deserialize_message

from benchmarks.scenes import as_messages, crowd_arrivals
from benchmarks.textbook import messages
from benchmarks.textbook.models import KernelSvc, run_eagerly
from benchmarks.textbook.tracker import TrackObjects
from planner_feed.forecaster import forecast
from roadcast_core.codecs.inputs import decoder, subscriptions
from roadcast_core.codecs.stages import CUT_INS, RISKS, SCENE, TRAJECTORIES
from roadcast_core.measurements import Arrival
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Forecast, Trajectories
from roadcast_core.timebase import SECOND
from roadcast_runtime.live.topics import message_class
from roadcast_runtime.outputs import FORECAST
from roadcast_runtime.pipeline import Pipeline

WARM_UP = 2.0  # s, in which histories fill
MESSAGES, FUSION, PREDICTION = "messages", "fusion", "prediction"


def _flat_traffic(result: Forecast, trajectories: Trajectories) -> None:
    """What roadcast's five nodes write and read for one frame."""
    sent = (
        (SCENE, result.scene, 4),
        (CUT_INS, result.cut_ins, 2),
        (TRAJECTORIES, trajectories, 2),
        (RISKS, result.risks, 1),
    )
    for codec, content, readers in sent:
        data = codec.encode(result.scene, content)
        for _ in range(readers):
            codec.decode(data)
    FORECAST.encode(result)


def _nested_traffic(result: Forecast, trajectories: Trajectories) -> None:
    """The same for the textbook's five nodes. Their small cut-in and risk messages are not charged."""
    users = result.scene.users
    tracked, predicted = messages.tracked_objects(users), messages.predicted_objects(users, trajectories.paths)
    for _ in range(4):
        messages.read_tracked(tracked)
    for _ in range(2):
        messages.read_predicted(predicted)
    messages.predicted_objects(users, result.trajectories.paths)


def _milliseconds(users: int, seconds: float, textbook: bool) -> dict[str, float]:
    parameters, spent, frames = Parameters(), Counter[str](), 0
    types, records = as_messages(crowd_arrivals(users, WARM_UP + seconds))
    inputs = {one.topic: one.input for one in subscriptions(parameters)}
    decoders = {topic: decoder(inputs[topic], kind, parameters) for topic, kind in types.items()}
    pipeline = Pipeline(parameters)
    gc.freeze()  # or each of the textbook's collections would search torch and this benchmark too

    @contextmanager
    def charging(part: str) -> Iterator[None]:
        started = time.process_time()
        yield
        spent[part] += time.process_time() - started

    for received, topic, data in records:
        if received - records[0][0] < WARM_UP * SECOND:
            spent.clear()
            frames = 0
        with charging(MESSAGES):
            if textbook:  # a plain subscription's objects; copying their fields into arrays is not charged
                deserialize_message(data, message_class(types[topic]))
            else:
                decoders[topic](data)
        arrival = Arrival(received, inputs[topic], decoders[topic](data))
        with charging(FUSION):
            scenes = pipeline.fusion.push(arrival)
        for scene in scenes:
            with charging(PREDICTION):
                cut_ins, trajectories = pipeline.cut_in.step(scene), pipeline.trajectories.step(scene)
                result = forecast(scene, cut_ins, trajectories, pipeline.risk.step(scene, cut_ins, trajectories))
            with charging(MESSAGES):
                (_nested_traffic if textbook else _flat_traffic)(result, trajectories)
            frames += 1
    if len(result.scene.users) != users or result.status:
        raise RuntimeError(
            f"the last forecast is {result.status.name}, with {len(result.scene.users)} of {users} users"
        )
    return {part: 1000 * spent[part] / frames for part in (FUSION, PREDICTION, MESSAGES)}


def compare(sizes: Sequence[int], seconds: float) -> Iterator[dict[str, object]]:
    torch.set_num_threads(1)
    svc = KernelSvc()
    for users in sizes:
        ours = _milliseconds(users, seconds, textbook=False)
        with (
            patch("scene_fusion.scene_builder.Tracker", TrackObjects),
            patch("roadcast_core.models.Model.run", run_eagerly),
            patch("risk_assessment.scene_classifier.SceneClassifier._run", svc.run),
        ):
            theirs = _milliseconds(users, seconds, textbook=True)
        yield {
            "Road users": users,
            **{f"{part.capitalize()}, ms": f"{ours[part]:.1f} / {theirs[part]:.1f}" for part in ours},
            "roadcast, ms": sum(ours.values()),
            "Textbook, ms": sum(theirs.values()),
            "Ratio": sum(theirs.values()) / sum(ours.values()),
        }
