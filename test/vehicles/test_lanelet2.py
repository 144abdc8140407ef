import re

import numpy as np
import pytest
from vehicles.vehicle_scenes import SIGNAL, STOP_LINE, junction_osm

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters.vehicles import MapParameters
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.maps.lanelet2 import read_lanelet2
from trajectory_prediction.maps.lanelets import Lanelet
from trajectory_prediction.maps.projection import project


@pytest.fixture
def read(tmp_path):
    def run(text, **settings):
        (tmp_path / "map.osm").write_text(text)
        return read_lanelet2(MapParameters(path=str(tmp_path / "map.osm"), **settings))

    return run


def outline(lanelets):
    return [(each.centre[[0, -1], :2].round(1).tolist(), each.successors, each.left, each.right) for each in lanelets]


def test_lanelets_are_linked(read):
    lanelets, crosswalks = read(junction_osm("traffic_light", crosswalk=True))
    assert outline(lanelets[:2]) == [
        ([[-50, 3.6], [STOP_LINE, 3.6]], (2,), None, 1),
        ([[-50, 0], [STOP_LINE, 0]], (3, 4), 0, None),
    ]
    assert lanelets[4].successors == lanelets[5].successors == (6,)
    assert [stop.signal for stop in lanelets[1].stop_lines] == [SIGNAL]
    assert [crosswalk.width for crosswalk in crosswalks] == [3]


@pytest.mark.parametrize("every", [1, 2, 3])
def test_ways_may_be_stored_backwards(read, every):
    lines = junction_osm().splitlines()
    for number in [n for n, line in enumerate(lines) if line.startswith("<way")][::every]:
        refs = re.findall("<nd [^>]*>", lines[number])
        lines[number] = lines[number].replace("".join(refs), "".join(refs[::-1]))
    assert outline(read("\n".join(lines))[0]) == outline(read(junction_osm())[0])


@pytest.mark.parametrize(
    ("tags", "count"),
    [
        ('<tag k="subtype" v="road"/><tag k="one_way" v="no"/>', 8),
        ('<tag k="subtype" v="Road"/>', 7),
        ("", 7),
        ('<tag k="subtype" v="bicycle_lane"/>', 6),
        ('<tag k="subtype" v="road"/><tag k="participant:pedestrian" v="yes"/>', 6),
        ('<tag k="subtype" v="walkway"/><tag k="participant:vehicle:bus" v="yes"/>', 7),
    ],
)
def test_tags_say_who_drives_where(read, tags, count):
    assert len(read(junction_osm().replace('<tag k="subtype" v="road"/>', tags, 1))[0]) == count


def test_deleted_elements_are_skipped(read):
    assert len(read(junction_osm().replace("<relation ", '<relation action="delete" ', 1))[0]) == 6


def test_latitude_and_longitude(read):
    def node(x, y):
        return f'lat="{49 + y / 111_319.5}" lon="{8 + x / 111_319.5 / np.cos(np.radians(49))}">'

    assert outline(read(junction_osm(node=node), projection="mercator", origin=(49, 8))[0]) == outline(
        read(junction_osm())[0]
    )
    with pytest.raises(RoadcastError, match=r"node 1 has no local_x.*map\.projection"):
        read(junction_osm(node=node))
    with pytest.raises(RoadcastError, match=r"needs map\.origin"):
        read(junction_osm(node=node), projection="utm")


def test_projections_on_a_central_meridian():
    """At 45 N on it, UTM's northing is 0.9996 times the meridian arc of 4,984,944.38 m, and its easting 500 km."""
    points = np.array([[45.0, 9.0], [45.0, 9.001], [45.0, 9.002]])
    assert project(points, MapParameters(projection="mgrs"))[0] == pytest.approx((0, 82_950.40), abs=0.01)
    for projection in ("utm", "transverse_mercator"):
        xy = project(points, MapParameters(projection=projection, origin=(45, 9)))
        assert xy[:2].ravel() == pytest.approx([0, 0, 78.847 * 0.9996, 0], abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<node id="1" ', '<node id="777" ', "way 3 refers to node 1,"),
        ('<node id="2" ', '<node id="1" ', "two nodes with the id 1"),
        ('<way id="3"', '<way id="777"', "lanelet 10 refers to way 3,"),
        ('role="left"', 'role="up"', "lanelet 10 needs exactly one left bound"),
        ('<nd ref="1"/>', "", "way 3 of lanelet 10 has fewer than two nodes"),
        ('<nd ref="1"/>', '<nd ref="one"/>', "way 3 has an id or ref"),
        ('v="-50.0"', 'v="-50,0"', "node 1 has a coordinate that is no number"),
        ('v="-50.0"', 'v="nan"', "node 1 lies at"),
        ('v="-50.0"', 'v="-5000000"', "lanelet 10 has no length, or is over 20 km"),
        (f'<relation id="{SIGNAL}"', '<relation id="777"', f"regulatory element {SIGNAL}"),
        ("</osm>", "", "not well-formed XML"),
    ],
)
def test_a_broken_map_names_the_element(read, old, new, message):
    with pytest.raises(RoadcastError, match=message):
        read(junction_osm("traffic_light").replace(old, new, 1))


def test_a_file_that_is_no_lanelet_map(read, tmp_path):
    with pytest.raises(RoadcastError, match="no lanelet for vehicles"):
        read("<osm/>")
    with pytest.raises(RoadcastError, match="no such file"):
        read_lanelet2(MapParameters(path=str(tmp_path / "absent.osm")))


def test_loops_and_endless_forks_give_few_courses():
    stub = [Lanelet(n, np.array([[0.0, n], [0.5, n]]), successors=(0, 1, 2)) for n in range(3)]
    assert 1 <= len(LaneMap(stub).courses(0)) <= 8


def test_a_bridge_is_no_junction():
    def crossed(height):
        lines = [[-30.0, 0, 0], [30, 0, 0]], [[0, -30.0, height], [0, 30, height]]
        return LaneMap([Lanelet(n, np.array(line)) for n, line in enumerate(lines)]).courses(0)[0].in_junction.any()

    assert crossed(0)
    assert not crossed(6)


def test_a_real_map(data):
    osm = MapParameters(path=str(data / "taf_bw/maps/k733_2020-09-15.osm"), projection="utm", origin=(49.0053, 8.4374))
    lanelets, _ = read_lanelet2(osm)
    assert len(lanelets) == 38
    assert sum(bool(lanelet.successors) for lanelet in lanelets) > 20
    assert max(np.abs(lanelet.centre[:, :2]).max() for lanelet in lanelets) < 100
