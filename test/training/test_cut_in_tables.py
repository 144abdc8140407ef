"""The readers of the NGSIM and highD files that users download."""

import numpy as np
import pandas as pd
import pytest

from drive_logs.datasets.highd import read_highd
from drive_logs.datasets.ngsim import HELD_OUT_FOLD, fold_of, read_passages
from drive_logs.datasets.ngsim_export import FOOT, read_ngsim_export
from drive_logs.passages import escorted
from drive_logs.scripted import smooth_step
from model_training.cut_in.own_recordings import own_examples
from model_training.request import Request
from roadcast_core.errors import RoadcastError
from roadcast_core.scene import Kind


def ngsim_table():
    """Vehicles 1 to 3 keep lanes 1 to 3, which drift by 1 m; the truck, 4, goes from lane 3 to 2 at 8 s."""
    frame, rows = np.arange(150), []
    for vehicle in (1, 2, 3, 4):
        along = 10.0 + frame
        lane = vehicle + 0 * along if vehicle < 4 else 3 - smooth_step(frame / 10, 5.5, 5)
        columns = {
            "Vehicle_ID": vehicle,
            "Frame_ID": frame + 1,
            "Global_Time": 1118846979000 + 100 * frame,
            "Local_X": (3.6 * (lane - 0.5) + along / 150) / FOOT,
            "Local_Y": along / FOOT + 900,
            "v_length": 30.5 if vehicle == 4 else 14.5,
            "v_Width": 6.0,
            "v_Class": 3 if vehicle == 4 else 2,
            "Lane_ID": np.round(lane).astype(int),
            "Space_Headway": 50.0 * (vehicle > 1),
            "Location": "us-101",
        }
        rows.append(pd.DataFrame(columns))
    return pd.concat(rows).round(3)


def highd_files(folder):
    """Vehicle 1 drives towards -x on the upper road and moves to its left at 6 s; 2 follows 3 on the lower road."""
    frame = np.arange(250)
    tracks = [
        (1, 400 - 1.2 * frame, 10 + 4 * smooth_step(frame / 25, 3.5, 5), 0),
        (2, 1.2 * frame, 23.0, 3),
        (3, 40 + 1.2 * frame, 23.0, 0),
    ]
    pd.concat(
        pd.DataFrame({"frame": frame, "id": n, "x": x - 2, "y": y - 1, "width": 4, "height": 2, "precedingId": ahead})
        for n, x, y, ahead in tracks
    ).to_csv(folder / "01_tracks.csv", index=False)
    (folder / "01_recordingMeta.csv").write_text(
        "id,frameRate,upperLaneMarkings,lowerLaneMarkings\n1,25,8;12;16,21;25;29\n"
    )
    return folder / "01_tracks.csv"


SPELLINGS = {
    "plain": lambda table: table.to_csv(index=False),
    "shuffled, with repeats": lambda table: (
        pd.concat([table, table]).sample(frac=1, random_state=0).to_csv(index=False)
    ),
    "thousands grouped": lambda table: table.to_csv(index=False, float_format="{:,.3f}".format),
    "European": lambda table: table.to_csv(index=False, sep=";", decimal=","),
    "European, grouped": lambda table: table.to_csv(
        index=False, sep=";", float_format=lambda value: f"{value:,.3f}".translate(str.maketrans(",.", ".,"))
    ),
    "tabs, grouped": lambda table: table.to_csv(index=False, sep="\t", float_format="{:,.3f}".format),
    "lines of spaces": lambda table: table.to_csv(index=False).replace("\n", "\n   \n", 3),
    "title and gaps": lambda table: "\ufeffUS-101\r\n\r\n" + table.to_csv(index=False).upper() + ",,,,\r\n\r\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_ngsim_export_is_read_in_metres_on_a_straightened_road(tmp_path, spelling):
    path = tmp_path / "ngsim.csv"
    path.write_text(SPELLINGS[spelling](ngsim_table()), encoding="utf-8")
    first, _, _, truck = read_ngsim_export(path)
    assert np.diff(first.lines) == pytest.approx([3.6] * 3, abs=0.25)
    assert np.ptp(first.position[:, 1]) < 0.3
    assert np.isnan(first.leader_gap).all()
    assert (truck.kind, truck.size[0], truck.leader_gap[0]) == (Kind.TRUCK, 30.5 * FOOT, 50 * FOOT)
    assert np.ptp(truck.position[:, 0]) == pytest.approx(149, abs=0.01)
    assert [lane for _, lane in truck.stays()] == [0, 1]


def test_ids_that_a_later_ngsim_recording_reuses_are_other_vehicles(tmp_path):
    table = ngsim_table()
    later, street = table.assign(Global_Time=table.Global_Time + 900_000), table.assign(Location="peachtree")
    pd.concat([table, later, street]).to_csv(tmp_path / "all.csv", index=False)
    assert [len(passage.t) for passage in read_ngsim_export(tmp_path / "all.csv")] == [150] * 8


def test_a_mistyped_ngsim_location_is_refused_rather_than_left_out(tmp_path):
    (tmp_path / "ngsim.csv").write_text(ngsim_table().to_csv(index=False).replace("us-101", "us101", 1))
    with pytest.raises(RoadcastError, match="line 2: 'us101' is not one of NGSIM's locations"):
        list(read_ngsim_export(tmp_path / "ngsim.csv"))


def test_highd_is_read_in_each_direction_of_travel(tmp_path):
    changer, follower, leader = read_highd(highd_files(tmp_path))
    assert [lane for _, lane in changer.stays()] == [0, 1]
    assert changer.t[np.argmax(changer.lane)] == pytest.approx(6, abs=0.05)
    assert np.diff(changer.position[:, 0]) == pytest.approx(1.2)
    assert (follower.lane == 1).all()
    assert follower.leader_gap == pytest.approx(40)
    assert np.isnan(leader.leader_gap).all()


def test_both_kinds_of_table_give_their_cut_ins(tmp_path):
    ngsim_table().to_csv(tmp_path / "ngsim.csv", index=False)
    examples = own_examples(Request(tmp_path, tmp_path, (tmp_path / "ngsim.csv", highd_files(tmp_path))))
    assert examples.truth.side[examples.hindsight.cut_ins].tolist() == [-1, -1]
    assert np.abs(examples.seen.gap - examples.truth.gap).mean() < 0.15


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "neither an NGSIM"),
        (ngsim_table().drop(columns="Local_X").to_csv(index=False), "no header line.*local_x"),
        (ngsim_table().head(0).to_csv(index=False), "no rows"),
        (ngsim_table().to_csv(index=False).replace("14.5", "long", 1), "line 2: the column v_length .* 'long'"),
        (ngsim_table().assign(Local_X=lambda table: table.Local_X * FOOT).to_csv(index=False), "in feet"),
        ("frame,id\n1,1\n", "needs 07_recordingMeta.csv"),
    ],
    ids=["foreign", "column missing", "empty", "text", "metres", "no lane lines"],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, text, message):
    (tmp_path / "07_tracks.csv").write_text(text)
    with pytest.raises(RoadcastError, match=message):
        own_examples(Request(tmp_path, tmp_path, (tmp_path / "07_tracks.csv",)))


def test_the_made_up_ego_knows_nothing_of_the_vehicles_lateral_future(data):
    passages = read_passages(data)
    assert 0.15 < np.mean([fold_of(passage.vehicle) == HELD_OUT_FOLD for passage in passages]) < 0.25
    towards = []
    for passage in passages:
        if len(stays := passage.stays()) > 1 and 0 < stays[0][1] < 4:
            drive = next(escorted(passage, np.random.default_rng(passage.vehicle)))
            towards.append(passage.line_towards(drive)[0] == stays[0][1] - stays[1][1])
    assert np.mean(towards) == pytest.approx(0.5, abs=0.12)
