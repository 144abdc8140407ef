"""Parameters of vehicle paths."""

from typing import Literal

from roadcast_core.parameters.fields import Group, file, setting


class VehicleParameters(Group):
    model: str = file("Lane choice and speed model from `roadcast train vehicles`; empty uses the shipped one.")
    exit_model: str = file("Junction exit model from the same command; empty uses the shipped one.")
    speeds: Literal["learned", "sampled"] = setting(
        "learned", "Several learned speed profiles for each route, or Apollo's cheapest steady acceleration."
    )
    interaction: bool = setting(True, "Weight each route by the cost of driving it beside the ego's plan.")
    junction_exits: bool = setting(True, "Run the junction exit model where the map offers a choice.")


class MapParameters(Group):
    path: str = file("Lanelet2 map (.osm).")
    projection: Literal["local", "utm", "mgrs", "transverse_mercator", "mercator"] = setting(
        "local", "How the map's nodes get coordinates in `map`: their local_x and local_y tags, or a projection."
    )
    origin: tuple[float, ...] = setting(
        (), "Latitude and longitude (degrees) of the `map` frame's origin, for utm and the two Mercator projections."
    )
