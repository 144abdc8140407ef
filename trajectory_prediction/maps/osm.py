"""The nodes, ways and relations of an .osm file, with errors that name the element at fault."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters.vehicles import MapParameters
from trajectory_prediction.maps.projection import project

MAX_COORDINATE = 2e7  # m


@dataclass(frozen=True, eq=False)
class Item:
    """A way, whose members are its nodes under the role "", or a relation."""

    kind: str
    id: int
    tags: dict[str, str]
    members: dict[str, list[int]]  # by role

    def __str__(self) -> str:
        return f"{self.tags.get('type', self.kind) if self.kind == 'relation' else self.kind} {self.id}"


class OsmFile:
    def __init__(self, parameters: MapParameters) -> None:
        self._path = Path(parameters.path)
        self._local = parameters.projection == "local"
        self._nodes: dict[int, int] = {}
        self.ways: dict[int, Item] = {}
        self.relations: dict[int, Item] = {}
        self._points = self._read()
        if not self._local and len(self._points):
            self._points[:, :2] = project(self._points[:, :2], parameters)

    def fault(self, problem: str) -> RoadcastError:
        return RoadcastError(f"The map {self._path} cannot be used: {problem}.")

    def way(self, number: int, user: Item) -> Item:
        if number not in self.ways:
            raise self.fault(f"{user} refers to way {number}, which is not in the file")
        return self.ways[number]

    def line(self, number: int, user: Item) -> Floats:
        """K x 3; the heights are NaN where the nodes have none."""
        way = self.way(number, user)
        nodes = way.members.get("", [])
        if len(nodes) < 2:
            raise self.fault(f"{way} of {user} has fewer than two nodes")
        if absent := [node for node in nodes if node not in self._nodes]:
            raise self.fault(f"{way} refers to node {absent[0]}, which is not in the file")
        return self._points[[self._nodes[node] for node in nodes]]

    def _read(self) -> Floats:
        points: list[tuple[float, float, float]] = []
        try:
            for _, element in ElementTree.iterparse(self._path):
                if element.tag not in ("node", "way", "relation"):
                    continue
                if element.get("action") != "delete":  # JOSM keeps what was deleted
                    item = self._item(element)
                    items = self.ways if item.kind == "way" else self.relations
                    if item.id in (self._nodes if item.kind == "node" else items):
                        raise self.fault(f"there are two {item.kind}s with the id {item.id}")
                    if item.kind == "node":
                        self._nodes[item.id] = len(points)
                        points.append(self._point(element, item))
                    else:
                        items[item.id] = item
                element.clear()
        except OSError as error:
            raise self.fault(str(error.strerror).lower()) from error
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise self.fault(f"it is not well-formed XML ({error})") from error
        return np.array(points).reshape(-1, 3)

    def _item(self, element: Element) -> Item:
        tags = {tag.get("k", "").strip().lower(): tag.get("v", "").strip().lower() for tag in element.iterfind("tag")}
        members: dict[str, list[int]] = {}
        try:
            for member in element:
                if member.tag != "tag":
                    members.setdefault(member.get("role", "").lower(), []).append(int(member.get("ref", "")))
            return Item(element.tag, int(element.get("id", "")), tags, members)
        except ValueError as error:
            raise self.fault(f"{element.tag} {element.get('id')} has an id or ref that is no whole number") from error

    def _point(self, element: Element, node: Item) -> tuple[float, float, float]:
        if self._local and not {"local_x", "local_y"} <= node.tags.keys():
            raise self.fault(
                f"{node} has no local_x and local_y; to use lat and lon, set map.projection and map.origin"
            )
        texts = (
            (node.tags["local_x"], node.tags["local_y"]) if self._local else (element.get("lat"), element.get("lon"))
        )
        limits = (MAX_COORDINATE, MAX_COORDINATE) if self._local else (85, 180)
        try:
            x, y, z = (float(text or "nan") for text in (*texts, node.tags.get("ele")))
        except ValueError as error:
            raise self.fault(f"{node} has a coordinate that is no number ({error})") from error
        if not (abs(x) <= limits[0] and abs(y) <= limits[1]):
            raise self.fault(f"{node} lies at {texts[0]!r}, {texts[1]!r}, which is no place on a map")
        return x, y, z
