import numpy as np
import pytest

from drive_logs.scripted import LANE_WIDTH, cut_in
from drive_logs.sensors import sense
from roadcast_cli.main import main
from roadcast_core.errors import RoadcastError
from roadcast_runtime import api
from roadcast_runtime.bag_inputs import write_arrivals

LINES = {1: (LANE_WIDTH / 2, 0, 0, 0), -1: (-LANE_WIDTH / 2, 0, 0, 0)}


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return write_arrivals(tmp_path_factory.mktemp("api") / "drive.mcap", sense(cut_in()))


@pytest.fixture(scope="module")
def forecasts(bag):
    return list(api.replay(str(bag), {"ego.width": 2.0}))


def test_replay_gives_what_the_command_writes(bag, forecasts):
    output = bag.with_name("out.mcap")
    assert main(["replay", str(bag), "--output", str(output), "--set", "ego.width=2"]) == 0
    for ours, written in zip(forecasts, api.read_forecasts(output), strict=True):
        assert (ours.stamp, ours.status, ours.risk.level) == (written.stamp, written.status, written.risk.level)
        assert ours.ego.width == written.ego.width == 2
        assert np.allclose(ours.objects.points, written.objects.points, atol=1e-4)
    with pytest.raises(RoadcastError, match="/roadcast/forecast"):
        next(api.read_forecasts(output, "/other"))


def test_the_table_has_a_row_for_each_road_user_in_each_forecast(forecasts):
    pytest.importorskip("pandas")
    table = api.to_dataframe(forecasts)
    assert len(table) == sum(len(forecast.objects) for forecast in forecasts)
    assert set(table.kind) == {"CAR"}
    assert table.pedestrian_risk.isna().all()
    assert (table.scene_risk < "HIGH").all()
    warned = table[table.cut_in_warning]
    assert warned.id.nunique() == 1
    assert 4.5 < warned.t.min() < 7
    assert api.to_dataframe([]).empty


@pytest.mark.parametrize("rate", [10, 25])
def test_stepping_from_arrays_warns_of_a_cut_in(rate):
    drive, stepper, forecasts = cut_in().resampled(rate), api.Stepper(), []
    for t, positions in zip(drive.t[drive.t < 6.9], drive.relative, strict=False):
        forecasts += stepper.step(t, 20.0, positions, ["car"] * 3, lane_lines=LINES)
    assert len(forecasts) == pytest.approx(6.9 * 25, abs=3)
    last = forecasts[-1]
    assert last.objects.position[last.cut_ins.warning, 0] == pytest.approx([22.3], abs=0.3)


def test_stepping_takes_an_empty_road_and_names_what_is_wrong():
    stepper = api.Stepper()
    assert [len(f.objects) for k in range(9) for f in stepper.step(k * 0.04, 5.0, [], [])][-3:] == [0, 0, 0]
    for positions, kinds, cause in (([(1, 2, 3)], ["car"], "positions"), ([(1, 2)], ["tram"], "tram")):
        with pytest.raises(RoadcastError, match=cause):
            stepper.step(1.0, 5.0, positions, kinds)
    with pytest.raises(RoadcastError, match=r"ego\.width"):
        api.Stepper({"ego.widht": 2})
