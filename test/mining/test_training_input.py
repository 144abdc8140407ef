import argparse
import os
import zipfile

import pytest

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("distributed")

from model_training.recordings import prepared  # noqa: E402
from model_training.request import Request  # noqa: E402
from roadcast_cli.model_commands import add_model_arguments, model_request  # noqa: E402


def request_of(*arguments):
    parser = argparse.ArgumentParser()
    add_model_arguments(parser)
    return model_request(parser.parse_args(["cut-in", *map(str, arguments)]))


def test_mined_folder_or_table_stands_for_its_drives(tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.writestr("far.mcap", "content")
    near, far = str(tmp_path / "near.mcap"), f"zip://far.mcap::{tmp_path}/day.zip"
    pq.write_table(
        pa.table({"bag": [near, far, "/bad"], "error": [None, None, "damaged"]}), tmp_path / "drives.parquet"
    )
    pq.write_table(pa.table({"bag": [near, near]}), tmp_path / "mistakes.parquet")
    first, second = request_of(tmp_path, "--output", tmp_path / "out").recordings
    assert (str(first), second.name, second.read_text()) == (near, "far.mcap", "content")
    assert request_of(tmp_path / "mistakes.parquet", "--output", tmp_path / "out").recordings == (first,)


def test_workers_give_what_one_process_gives_in_the_same_order(tmp_path):
    def prepare(bag, number, parameters):
        return bag.name, number, parameters.max_objects, os.getpid()

    bags = [tmp_path / f"{number}.mcap" for number in range(7)]
    alone, spread = (list(prepared(prepare, bags, Request(tmp_path, tmp_path, workers=n))) for n in (None, 2))
    assert [row[:3] for row in spread] == [row[:3] for row in alone]
    assert {row[3] for row in alone} == {os.getpid()} and os.getpid() not in {row[3] for row in spread}
