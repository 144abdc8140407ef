"""Mining on real Dask processes, all on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")
pq = pytest.importorskip("pyarrow.parquet")

from drive_analysis.hindsight.events import Event, What  # noqa: E402
from drive_analysis.mining.drive import mine_drive, software, table_entries  # noqa: E402
from drive_analysis.mining.locations import find_bags, local_bag  # noqa: E402
from drive_analysis.mining.tables import SCHEMAS, bags_in  # noqa: E402
from drive_logs.scripted import LANE_WIDTH, changes_lane, steady, straight_road  # noqa: E402
from drive_logs.sensors import sense  # noqa: E402
from roadcast_cli.main import main  # noqa: E402
from roadcast_core.errors import RoadcastError  # noqa: E402
from roadcast_core.parameters import Parameters  # noqa: E402
from roadcast_core.predictions import Level  # noqa: E402
from roadcast_core.scene import Kind  # noqa: E402
from roadcast_runtime.bag_inputs import write_arrivals  # noqa: E402

CHECKOUT = Path(__file__).parents[2]
CROSSING = 4.0  # s


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    movers = [changes_lane(25, LANE_WIDTH, 19.6, 0, CROSSING - 2, 4), steady(Kind.CAR, 60, 0, 20)]
    return write_arrivals(tmp_path_factory.mktemp("bag") / "one.mcap", sense(straight_road(7, 20, movers, rate=10)))


def fleet(bag, folder, count):
    folder.mkdir()
    return [str(shutil.copy(bag, folder / f"car{number}.mcap")) for number in range(count)]


def rows(folder, table):
    return pq.read_table(folder / f"{table}.parquet").to_pylist()


def finished(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("finished/*.json")}


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


@pytest.fixture
def start():
    """Runs a module of this checkout in a process that ends with the test."""
    processes = []

    def run(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        processes.append(subprocess.Popen(command, cwd=CHECKOUT, stderr=subprocess.DEVNULL))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.wait()


def test_local_run_reports_a_corrupt_bag_keeps_the_rest_and_resumes(bag, tmp_path, capsys):
    good, out = fleet(bag, tmp_path / "bags", 1), tmp_path / "mined"
    corrupt, content = tmp_path / "bags/corrupt.mcap", bag.read_bytes()
    corrupt.write_bytes(content[:3000] + bytes(500) + content[3500:])
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.write(bag, "monday/car.mcap")
    command = ["mine", str(tmp_path / "bags"), f"zip://monday::{tmp_path}/day.zip", "--output", str(out), "--workers=1"]

    assert main(command) == 1
    printed = capsys.readouterr()
    assert "2 mined, 0 already done, 1 failed" in printed.out and f"{corrupt} is damaged" in printed.err
    good.append(f"zip://monday/car.mcap::{tmp_path}/day.zip")
    assert [(row["bag"], row["cut_ins"]) for row in rows(out, "drives")] == [
        (good[0], 1),
        (str(corrupt), None),
        (good[1], 1),
    ]
    cut_in = rows(out, "cut_ins")[0]
    assert (cut_in["seconds_into_bag"], cut_in["ego_speed"]) == pytest.approx((CROSSING, 20), abs=0.3)
    assert (cut_in["object_kind"], cut_in["warned"]) == ("car", True) and cut_in["lead"] > 0.3
    assert rows(out, "drives")[0]["metres"] == pytest.approx(140, abs=4)
    assert bags_in(out / "drives.parquet") == good
    assert all(pq.read_schema(out / f"{name}.parquet").metadata == {b"roadcast_format": b"1"} for name in SCHEMAS)

    corrupt.unlink()
    before = finished(out)
    assert main(command) == 0 and "0 mined, 2 already done" in capsys.readouterr().out
    assert finished(out) == before and len(rows(out, "cut_ins")) == 2
    assert main([*command, "--set", "ego.front=4"]) == 1
    assert "other settings (parameters" in capsys.readouterr().err


def test_real_scheduler_loses_the_client_and_then_a_worker(bag, tmp_path, start):
    bags, out, address_file = fleet(bag, tmp_path / "bags", 6), tmp_path / "mined", tmp_path / "scheduler.json"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("distributed.cli.dask_scheduler", *loopback, "--port", 0, "--scheduler-file", address_file)
    address = json.loads(wait_until(lambda: address_file.exists() and address_file.read_text()))["address"]
    options = ["--no-nanny", "--nthreads", 1, "--local-directory", tmp_path]
    workers = {
        name: start("distributed.cli.dask_worker", address, *loopback, *options, "--name", name) for name in "ab"
    }
    command = ["mine", str(tmp_path / "bags"), "--output", str(out), "--scheduler", address]
    with distributed.Client(address) as client:
        client.wait_for_workers(2, 300)
        doomed = next(at for at, worker in client.scheduler_info()["workers"].items() if worker["name"] == "a")
        interrupted = start("roadcast_cli", *command)
        wait_until(lambda: finished(out))
        interrupted.kill()
        interrupted.wait()
        before = finished(out)
        assert len(before) < len(bags) and not list(out.glob("*.parquet"))

        wait_until(lambda: not any(client.processing().values()))
        resumed = start("roadcast_cli", *command)
        wait_until(lambda: client.processing()[doomed])
        workers["a"].kill()
        assert resumed.wait(300) == 0
    assert finished(out).items() >= before.items()
    assert [row["bag"] for row in rows(out, "cut_ins")] == bags


def test_bags_are_found_once_each(bag, tmp_path):
    for name in ("a/drive/drive_0.db3", "a/drive/metadata.yaml", "a/lost/lost_0.mcap", "a/lost/lost_1.mcap"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name in ("trip_0.mcap", "trip_1.mcap", "old.bag", "notes.txt"):
        (tmp_path / "a" / name).touch()
    (tmp_path / "a/same.mcap").symlink_to(tmp_path / "a/trip_0.mcap")
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")
    names = ["a", "a/drive/drive_0.db3", "a/drive/metadata.yaml", "a/trip_*", "a/old.bag"]
    found = find_bags([f"file://{tmp_path}/a", *(str(tmp_path / name) for name in names)])
    assert [Path(one.name).name for one in found] == ["drive", "lost", "old.bag", "trip_0.mcap", "trip_1.mcap"]
    for name, cause in (("absent", "does not exist"), ("a/*.txt", "no bag at or under")):
        with pytest.raises(RoadcastError, match=cause):
            find_bags([str(tmp_path / name)])


def test_changed_bag_has_another_version(bag, tmp_path):
    [path] = fleet(bag, tmp_path / "bags", 1)
    [before] = find_bags([path])
    assert find_bags([path]) == [before]
    os.utime(path, (1, 1))
    assert find_bags([path])[0].version != before.version


def test_remote_folder_is_downloaded_and_removed(tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        for name in ("metadata.yaml", "drive_0.db3", "video.mp4"):
            archive.writestr(f"x/drive/{name}", name)
    [found] = find_bags([f"zip://::{tmp_path}/day.zip"])
    with local_bag(found.name) as path:
        assert sorted(file.read_text() for file in path.iterdir()) == ["drive_0.db3", "metadata.yaml"]
    assert not path.exists()
    error = mine_drive(found.name, Parameters(), software(Parameters()))["drives"][0]["error"]
    assert error.startswith(found.name) and str(path.parents[1]) + "/roadcast-" not in error


def test_worker_with_other_models_refuses(bag):
    assert "other model" in mine_drive(str(bag), Parameters(), {"version": "0"})["drives"][0]["error"]


@pytest.mark.parametrize(
    ("what", "details", "tables", "mistake"),
    [
        (What.CUT_IN, {"lead": 1.0}, ["cut_ins"], None),
        (What.MISSED_CUT_IN, {"lead": 0.0}, ["cut_ins"], ("cut_in", "miss")),
        (What.FALSE_CUT_IN, {}, [], ("cut_in", "false_alarm")),
        (What.HARD_BRAKING, {"lead": 0.0, "braking": 6}, [], ("scene_risk", "miss")),
        (What.HARD_BRAKING, {"lead": 1.0, "braking": 6}, [], None),
        (What.SCENE_RISK, {"level": Level.HIGH, "braking": 5}, ["risky_scenes"], None),
        (What.SCENE_RISK, {"level": Level.MEDIUM, "braking": 0}, ["risky_scenes"], None),
        (What.SCENE_RISK, {"level": Level.HIGH, "braking": 0}, ["risky_scenes"], ("scene_risk", "false_alarm")),
        (What.PEDESTRIAN_RISK, {"level": Level.HIGH}, ["pedestrian_conflicts"], ("pedestrian_risk", "false_alarm")),
    ],
)
def test_events_go_to_their_tables(what, details, tables, mistake):
    entries = dict(table_entries(Event(what, 0, 0.0, **details)))
    assert tuple(entries.pop("mistakes", {}).values()) == (mistake or ())
    assert list(entries) == tables
