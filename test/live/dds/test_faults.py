"""Each fault gives the right status within 0.3 s and a diagnostic that names it, and passes without a restart."""

import signal
import time
from itertools import groupby

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from live.dds.suite import running

from benchmarks.scenes import as_messages
from drive_logs.drive import START_STAMP
from drive_logs.scripted import cut_in, steady, straight_road
from drive_logs.sensors import sense
from roadcast_core.codecs import cdr
from roadcast_core.codecs.forecast import as_stale, decode_forecast
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import FRAME_NS, SECOND
from roadcast_runtime.live import topics
from roadcast_runtime.live.join import MISSES_UNTIL_ABSENT

RADAR, CAMERA, TWIST = "/radar/tracks", "/camera/detections", "/vehicle/twist"
DEADLINE = 1.0  # s
PROMPTLY = 0.3  # s
TYPES, DRIVE = as_messages(sense(cut_in()))


@pytest.fixture(scope="module")
def suite():
    with running(TYPES, f"live.stage_deadline={DEADLINE}") as suite:
        yield suite


def seconds(stamp):
    return (stamp - START_STAMP) / SECOND


def span(start, end, without=(), messages=DRIVE):
    return [one for one in messages if start <= seconds(one[0]) < end and one[1] not in without]


def statuses(forecasts, since=-1):
    found = {forecast.status for forecast in forecasts if seconds(forecast.stamp) >= since}
    assert found
    return found


def begin(suite):
    """The drive's first second, which is also a jump back in time from the test before."""
    forecasts = suite.feed(span(0, 1))
    assert statuses(forecasts[-10:]) == {Status.OK}
    return forecasts


def ids(forecast):
    assert len(forecast.objects) == 3
    return set(forecast.objects.id)


@pytest.mark.parametrize(
    ("lost", "name", "status"),
    [
        ((RADAR,), "radar", Status.DEGRADED),
        ((TWIST,), "twist", Status.STALE),
        ((RADAR, CAMERA), "camera", Status.STALE),
    ],
)
def test_a_sensor_stops_and_returns(suite, lost, name, status):
    begin(suite)
    assert statuses(suite.feed(span(1, 2, without=lost)), since=1 + PROMPTLY) == {status}
    assert suite.diagnosis(f"roadcast_fusion: {name}", f"{lost[-1]} has been silent").level == DiagnosticStatus.ERROR
    back = suite.feed(span(2, 3))
    assert statuses(back, since=2 + PROMPTLY) == {Status.OK}
    assert ids(back[-1])
    values = {one.key: one.value for one in suite.diagnosis(f"roadcast_fusion: {name}", "OK").values}
    assert (values["topic"], values["rate (Hz)"]) == (lost[-1], "25.00")
    assert float(values["age (s)"]) < 0.1


def test_a_stuttering_sensor_costs_no_frame_and_no_track(suite):
    before = begin(suite)[-1]
    bursts = [(one[0] + -one[0] % (4 * FRAME_NS) * (one[1] == CAMERA), *one[1:]) for one in span(1, 3)]
    forecasts = suite.feed(sorted(bursts, key=lambda one: one[0]))
    assert [one.stamp for one in forecasts] == [before.stamp + FRAME_NS * (1 + i) for i in range(len(forecasts))]
    assert len(forecasts) >= 50
    assert statuses(forecasts) == {Status.OK}
    assert ids(forecasts[-1]) == ids(before)


@pytest.mark.parametrize("target", [0, 8], ids=["loops", "seeks ahead"])
def test_tracks_start_afresh_when_a_bag_jumps(suite, target):
    before = begin(suite)[-1]
    after = [one for one in suite.feed(span(target, target + 0.8)) if abs(seconds(one.stamp) - target - 0.4) < 0.41]
    assert seconds(after[0].stamp) <= target + PROMPTLY
    assert statuses(after, since=target + PROMPTLY) == {Status.OK}
    assert not ids(after[-1]) & ids(before)
    suite.feed(span(target + 0.8, target + 1))


def test_a_pause_repeats_the_last_forecast_as_stale(suite):
    before, delays = begin(suite)[-1], []
    for start in (1, 2, 3):
        last, heard = suite.frames[-1], len(suite.repeats)
        suite.until(lambda: len(suite.repeats) >= heard + 2)  # noqa: B023
        assert [one.data for one in suite.repeats[heard : heard + 2]] == [as_stale(last.data)] * 2
        delays.append((suite.repeats[heard].sent - last.sent) / SECOND)
        suite.diagnosis("roadcast_forecast: frames", "/roadcast/scene is silent")
        suite.diagnosis("roadcast_fusion: clock", "/clock is silent")
        resumed = suite.feed(span(start, start + 1))
        assert statuses(resumed) == {Status.OK}
        assert ids(resumed[-1]) == ids(before)
    assert min(delays) < PROMPTLY  # the least, as a busy machine can only add to it


@pytest.mark.parametrize("topic", [TWIST, RADAR])
@pytest.mark.parametrize("shift", [3600, -3600])
def test_a_wild_stamp_moves_nothing(suite, topic, shift):
    before = begin(suite)[-1]
    received, _, data = next(one for one in span(1, 2) if one[1] == topic)
    wild = received, topic, data[:4] + cdr.time(received + shift * SECOND) + data[12:]
    forecasts = suite.feed([wild, *span(1, 2)])
    assert [one.stamp for one in forecasts] == [before.stamp + FRAME_NS * (1 + i) for i in range(25)]
    assert statuses(forecasts) == {Status.OK}
    assert ids(forecasts[-1]) == ids(before)
    counts = suite.diagnosis(f"roadcast_fusion: {'twist' if topic == TWIST else 'radar'}", "OK").values
    assert "dropped: stamp off the common clock" in [one.key for one in counts]


def test_a_sensor_on_another_clock_is_named(suite):
    begin(suite)
    uptime = [(t, topic, data[:4] + cdr.time(t - START_STAMP) + data[12:]) for t, topic, data in span(1, 2)]
    mixed = [wrong if wrong[1] == RADAR else right for right, wrong in zip(span(1, 2), uptime, strict=True)]
    assert statuses(suite.feed(mixed), since=1 + PROMPTLY) == {Status.DEGRADED}
    suite.diagnosis("roadcast_fusion: radar", "set radar.time_offset")


def test_a_flood_of_objects_keeps_the_nearest(suite):
    people = [steady(Kind.PEDESTRIAN, 2.0 * (k % 40), 8 + 1.4 * (k // 40), 20) for k in range(600)]
    flood = [one for one in as_messages(sense(straight_road(1.6, 20.0, people)))[1] if one[1] == CAMERA]
    begin(suite)
    forecasts = suite.feed(
        sorted(span(1, 1.6, without=[CAMERA]) + span(1, 1.6, messages=flood), key=lambda one: one[0])
    )
    assert (len(forecasts[-1].objects), forecasts[-1].status) == (512, Status.DEGRADED)
    suite.diagnosis("roadcast_fusion: camera", "more than max_objects")
    calm = suite.feed(span(1.6, 4))[-1]
    assert calm.status == Status.OK
    assert ids(calm)


def test_damaged_messages_are_counted_and_harm_nothing(suite):
    begin(suite)
    cut_short = [(t, topic, data[:40] if topic == CAMERA else data) for t, topic, data in span(1, 2)]
    assert statuses(suite.feed(cut_short), since=1 + PROMPTLY) == {Status.DEGRADED}
    suite.diagnosis("roadcast_fusion: camera", "cannot be decoded")
    assert statuses(suite.feed(span(2, 3)), since=2 + PROMPTLY) == {Status.OK}


@pytest.mark.parametrize("stage", ["cut_in", "trajectories", "risk"])
def test_a_killed_stage_degrades_and_is_respawned(suite, stage):
    begin(suite)
    suite.nodes.processes[stage].kill()
    suite.nodes.processes[stage].wait()
    forecasts = suite.feed(span(1, 2))
    assert len(forecasts) == 25
    assert statuses(forecasts) == {Status.DEGRADED}
    assert all((one.objects.probabilities[:, 0] > 0).all() and ids(one) for one in forecasts)
    spacing = np.diff([one.sent for one in suite.frames[MISSES_UNTIL_ABSENT - 25 :]])
    assert spacing.max() < DEADLINE * SECOND / 2
    suite.until(lambda: f"/roadcast/{stage} is silent" in suite.diagnostics["roadcast_forecast: frames"].message)
    respawn(suite, stage)


@pytest.mark.parametrize("stage", ["fusion", "forecast"])
def test_a_killed_end_of_the_chain_is_respawned(suite, stage):
    last = begin(suite)[-1]
    suite.nodes.processes[stage].kill()
    suite.nodes.processes[stage].wait()
    if stage == "fusion":
        suite.diagnosis("roadcast_forecast: frames", "/roadcast/scene is silent")
        suite.until(lambda: suite.repeats[-1].data == as_stale(suite.frames[-1].data))
        suite.expect_fresh_fusion()
    assert respawn(suite, stage).stamp > last.stamp


def drive_on_until_ok(suite, start):
    """Feeds frames without waiting for each, as a vehicle would, until one is answered in full."""
    for _, frame in groupby(span(start, 11), lambda one: one[0]):
        messages = list(frame)
        suite.feed(messages, wait=False)
        suite.hear(suite.player.linger(0.25))
        last = decode_forecast(suite.frames[-1].data)
        if (last.stamp, last.status, len(last.objects)) == (messages[0][0], Status.OK, 3):
            return last
    pytest.fail("the nodes did not recover")


def respawn(suite, stage):
    dead = suite.nodes.processes[stage]
    suite.until(lambda: suite.nodes.tend() or suite.nodes.processes[stage] is not dead)
    suite.diagnosis(f"roadcast_{stage}: frames", "")
    return drive_on_until_ok(suite, 2)


def test_a_node_that_stalls_drops_old_frames_and_does_not_catch_up(suite):
    suite.subscribe(topics.CUT_IN, topics.CODECS[topics.CUT_IN].type)
    suite.until_heard_by({topics.CUT_IN: 3})
    begin(suite)
    stalled = suite.nodes.processes["cut_in"]
    stalled.send_signal(signal.SIGSTOP)
    try:
        assert statuses(suite.feed(span(1, 1.2))) == {Status.DEGRADED}
        time.sleep(DEADLINE)
        suite.feed(span(1.2, 1.24))
    finally:
        stalled.send_signal(signal.SIGCONT)
    drive_on_until_ok(suite, 1.24)
    answered = [topics.CODECS[topics.CUT_IN].decode(data).frame.stamp for data in suite.heard[topics.CUT_IN]]
    assert sum(1 <= seconds(stamp) < 1.2 for stamp in answered) <= 1  # one may be taken before the rest have come in
    counts = {one.key: one.value for one in suite.diagnosis("roadcast_cut_in: frames", "").values}
    assert int(counts["dropped frames"]) >= 4
