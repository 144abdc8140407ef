from dataclasses import replace

import numpy as np
import pytest
from fusion_support import at, delayed, edited, fuse, ids, same, seconds, shifted, stamp

from drive_logs.scripted import steady, straight_road
from drive_logs.sensors import sense
from roadcast_core.measurements import BASE_LINK, Twist
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import FRAME_NS, SECOND
from scene_fusion.fusion import Fusion

MILLISECOND = 1_000_000


def arrivals(duration=3, rate=25):
    return list(sense(straight_road(duration, 15, [steady(Kind.CAR, 30, 0, 15)], rate)))


def restamped(name, change):
    return edited(arrivals(), name, lambda found: replace(found, stamp=change(found.stamp)))


def closing_delays(stream):
    """How long after its stamp each frame closes, polled as a live node does."""
    fusion, delays = Fusion(Parameters()), []
    for arrival in sorted(stream, key=lambda arrival: arrival.time):
        while (deadline := fusion.deadline) is not None and deadline < arrival.time:
            delays += [deadline - scene.stamp for scene in fusion.poll(deadline)]
        delays += [arrival.time - scene.stamp for scene in fusion.push(arrival)]
    return delays[10:70]


@pytest.mark.parametrize("rate", [4, 10, 23.98, 25, 50])
def test_frames_come_every_40_ms_whatever_the_sensors_rate(rate):
    scenes, _ = fuse(arrivals(rate=rate))
    assert set(np.diff([scene.stamp for scene in scenes])) == {FRAME_NS}
    assert len(scenes) >= 25 * (3 - 1 / rate) - 1
    assert {scene.status for scene in scenes[15:]} == {Status.OK}
    assert len(ids(scenes)) == len(scenes[-1].users) == 1


def test_a_frame_closes_as_soon_as_the_sensors_due_have_arrived():
    assert set(closing_delays(delayed(arrivals(), "camera", 0.004))) == {4 * MILLISECOND}
    assert set(closing_delays(arrivals(rate=10))) == {0}


def test_nobody_waits_for_a_slow_sensor_and_only_10_ms_for_a_lost_message():
    assert set(closing_delays(delayed(arrivals(), "camera", 0.08))) == {0}
    lossy = edited(arrivals(), "radar", lambda found: None if found.stamp == stamp(2) else found)
    assert sorted(closing_delays(lossy))[-2:] == [0, 10 * MILLISECOND]


@pytest.mark.parametrize("speed", [0.3, 8])
def test_the_speed_of_playing_does_not_change_the_scenes(speed):
    played = [replace(a, time=round((a.time - stamp(0)) / speed) + k * 1000) for k, a in enumerate(arrivals())]
    assert same(fuse(played)[0], fuse(arrivals())[0])


def test_the_order_of_equal_stamps_and_repeats_do_not_change_the_scenes():
    clean, _ = fuse(arrivals())
    assert same(fuse(arrivals()[::-1])[0], clean)
    assert same(fuse([copy for arrival in arrivals() for copy in (arrival, arrival)])[0], clean)


def test_a_pause_stops_frames_and_loses_no_track():
    paused = [replace(a, time=a.time + 30 * SECOND * (seconds(a.time) > 1.5)) for a in arrivals()]
    assert same(fuse(paused)[0], fuse(arrivals())[0])


@pytest.mark.parametrize(("arrival_by", "stamp_by"), [(3, 0), (8, 8), (3, 500)], ids=["loop", "gap", "seek"])
def test_tracks_start_afresh_when_time_jumps_and_nothing_is_lost_or_invented(arrival_by, stamp_by):
    scenes, _ = fuse([*arrivals(), *shifted(arrivals()[1:], arrival_by, stamp_by)])
    assert [scene.epoch for scene in scenes] == [0] * 75 + [1] * 75
    assert ids(scenes[:75]) == {1}
    assert ids(scenes[75:]) == {2}
    assert same(scenes[:75], scenes[75:])


@pytest.mark.parametrize("name", ["twist", "radar"])
@pytest.mark.parametrize("error", [-86_400, -1, 0.5, 86_400])
def test_one_wild_stamp_is_dropped(name, error):
    scenes, health = fuse(restamped(name, lambda ns: ns + round(error * SECOND) * (ns == stamp(1.6))))
    assert len(scenes) == 75
    assert {(scene.epoch, scene.status) for scene in scenes} == {(0, Status.OK)}
    assert sum(health[name].dropped.values()) == 1


@pytest.mark.parametrize(
    "clock", [lambda ns: 0, lambda ns: ns - stamp(-50), lambda ns: ns + 18 * SECOND], ids=["zero", "uptime", "gps"]
)
def test_a_sensor_on_another_clock_is_named_and_resets_nothing(clock):
    scenes, health = fuse(restamped("radar", clock))
    assert len(scenes) == 75
    assert ids(scenes) == {1}
    assert scenes[-1].status == Status.DEGRADED
    assert "/radar/tracks" in health["radar"].problem
    assert "radar.time_source=receive" in health["radar"].problem
    assert same(fuse(restamped("radar", clock), radar__time_source="receive")[0], fuse(arrivals())[0])


def test_a_time_offset_corrects_a_clock():
    assert same(fuse(restamped("radar", lambda ns: ns + 18 * SECOND), radar__time_offset=-18)[0], fuse(arrivals())[0])


def test_a_measurement_over_300_ms_late_is_counted_and_dropped():
    _, health = fuse(a for a in delayed(arrivals(), "camera", 0.4) if seconds(a.time) < 2.9)
    assert health["camera"].dropped["too late"] > 55
    assert "0.40 s behind" in health["camera"].problem


@pytest.mark.parametrize(
    ("lost", "status"),
    [
        (["radar"], Status.DEGRADED),
        (["lanes"], Status.DEGRADED),
        (["twist"], Status.STALE),
        (["radar", "camera"], Status.STALE),
    ],
)
def test_silence_shows_within_300_ms_and_ends_without_a_restart(lost, status):
    stream = [a for a in arrivals() if not (a.input in lost and 1 < seconds(a.time) < 2)]
    scenes, _ = fuse(stream)
    assert len(scenes) == 75
    assert {scene.status for scene in scenes[32:50]} == {status}
    assert {scene.status for scene in scenes[:26] + scenes[51:]} == {Status.OK}
    health = fuse(a for a in stream if seconds(a.time) < 1.5)[1][lost[0]]
    assert health.silent
    assert health.topic in health.problem


def test_ego_motion_alone_is_stale_and_names_what_is_missing():
    scenes, health = fuse(at("twist", Twist(stamp(k / 25), BASE_LINK, 5, 0, 0)) for k in range(50))
    assert {scene.status for scene in scenes} == {Status.STALE}
    assert "/radar/tracks" in health["radar"].problem


def test_objects_alone_give_no_frames_and_name_what_is_missing():
    scenes, health = fuse(a for a in arrivals() if a.input != "twist")
    assert scenes == []
    assert "/vehicle/twist" in health["twist"].problem


def test_a_sensor_that_sends_only_garbage_counts_as_lost():
    scenes, health = fuse(edited(arrivals(), "twist", lambda m: replace(m, vx=np.nan) if seconds(m.stamp) > 1 else m))
    assert scenes[-1].status == Status.STALE
    assert health["twist"].dropped == {"not finite or absurd": 49}
