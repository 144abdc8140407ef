import pytest

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.describe import config_text, declarations, generated_files
from roadcast_core.parameters.loading import changed, flatten, from_flat, load_parameters

HEAD = "/**:\n  ros__parameters:\n"


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "car.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def test_generated_files_are_current():
    for path, text in generated_files().items():
        assert path.read_text(encoding="utf-8") == text, "run: python -m roadcast_core.parameters.describe"


def test_default_config_gives_the_defaults():
    path = next(path for path in generated_files() if path.suffix == ".yaml")
    assert load_parameters(path) == Parameters()


def test_every_parameter_is_described_and_every_number_bounded():
    for one in declarations().values():
        assert one.description, one.name
        if one.annotation in (int, float):
            assert one.limits[0] <= one.default <= one.limits[1], one.name


def test_nested_and_dotted_names_mix_and_a_partial_group_keeps_its_topic(config):
    text = HEAD + "    radar:\n      range_noise: 1e-1\n    radar.velocities: Over_Ground\n    use_sim_time: true\n"
    assert changed(load_parameters(config(text))) == {"radar.range_noise": 0.1, "radar.velocities": "over_ground"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows(config, encoding):
    assert load_parameters(config((HEAD + "    ego.front: 4\n").replace("\n", "\r\n"), encoding)).ego.front == 4


def test_set_overrides_the_file(config):
    settings = ["ego.front = 5", "radar.mounting=[3.6, 0, 0.5, 0, 0, 0]", "imu.topic=", "max_objects:=9"]
    assert changed(load_parameters(config(HEAD + "    ego.front: 4\n"), settings)) == {
        "ego.front": 5,
        "radar.mounting": (3.6, 0, 0.5, 0, 0, 0),
        "imu.topic": "",
        "max_objects": 9,
    }


@pytest.mark.parametrize("gear", ["1", "N", "no", "07"])
def test_text_stays_text(config, gear):
    assert load_parameters(config(HEAD + f"    can.reverse_gear: {gear}\n")).can.reverse_gear == gear


def test_relative_path_starts_at_the_config_file(config, tmp_path):
    assert load_parameters(config(HEAD + "    can.dbc: dbc/car.dbc\n")).can.dbc == str(tmp_path / "dbc/car.dbc")


def test_flat_and_written_forms_round_trip(config):
    parameters = load_parameters(None, ["extra_radars.left.topic=/l", "extra_radars.left.time_offset=1e-5"])
    assert parameters.inputs["extra_radars.left"].topic == "/l"
    assert from_flat(flatten(parameters)) == parameters
    assert load_parameters(config(config_text(changed(parameters), "", {}))) == parameters


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (HEAD + "    ego.fornt: 4\n", r"line 3: there is no parameter called ego.fornt. Did you mean ego.front\?"),
        (HEAD + "    Radar:\n      topic: /r\n", r"Did you mean radar\?"),
        (HEAD + "    ego.front: 400\n", "ego.front cannot be '400': it takes a number from 0 to 20 m"),
        (HEAD + "    ego.front: 3,6\n", "ego.front cannot be '3,6'"),
        (HEAD + "    ego.front: nan\n", "ego.front cannot be"),
        (HEAD + "    ego.front:\n", "ego.front cannot be ''"),
        (HEAD + "    max_objects: 1.5\n", "whole number"),
        (HEAD + "    radar.velocities: absolute\n", "relative or over_ground"),
        (HEAD + "    radar.mounting: [a, b]\n", "radar.mounting cannot be 'a'"),
        (HEAD + "    ego.front: 4\n    ego:\n      front: 3\n", "ego.front twice, on lines 3 and 5"),
        (HEAD + "    extra_radars.left.range_noise: 1\n", "extra_radars.left needs a topic"),
        (HEAD + "    radar: /front\n", "line 3: expected `name: value`"),
        (HEAD + "\tego.front: 4\n", "line 3: not valid YAML.* It holds tabs"),
        (HEAD + "    ego.front:\xa04\n    ego.rear: 1\n", "no-break spaces"),
        ("fusion:\n  ros__parameters:\n    ego.front: 4\n", r"write `/\*\*` for `fusion`"),
        ("just words", "expected `name: value`"),
    ],
)
def test_bad_file_is_refused_with_the_cause(config, text, complaint):
    with pytest.raises(RoadcastError, match=complaint):
        load_parameters(config(text))


def test_bad_set_is_refused():
    with pytest.raises(RoadcastError, match="NAME=VALUE"):
        load_parameters(None, ["ego.front"])
