"""From latitude and longitude to the `map` frame, in the ways that Lanelet2 and Autoware do it."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters.vehicles import MapParameters

EARTH_RADIUS = 6_378_137.0  # m
MGRS_SQUARE = 100_000.0  # m
UTM_SCALE = 0.9996


def project(degrees: Floats, parameters: MapParameters) -> Floats:
    """N x 2 latitudes and longitudes, as x and y."""
    from pyproj import Proj  # slow to import, and only such maps need it

    if parameters.projection == "mgrs":
        origin = np.median(degrees, axis=0)
    elif len(parameters.origin) == 2 and abs(parameters.origin[0]) < 85 and abs(parameters.origin[1]) <= 180:
        origin = np.array(parameters.origin)
    else:
        raise RoadcastError(
            f"map.projection={parameters.projection} needs map.origin=[LATITUDE, LONGITUDE] in degrees."
        )
    latitude, longitude = origin.tolist()
    if parameters.projection == "mercator":
        projection = Proj(proj="merc", R=EARTH_RADIUS, lat_ts=latitude, lon_0=longitude)
    elif parameters.projection == "transverse_mercator":
        projection = Proj(proj="tmerc", ellps="WGS84", lon_0=longitude, k=UTM_SCALE)
    else:
        projection = Proj(proj="utm", ellps="WGS84", zone=_utm_zone(latitude, longitude), south=latitude < 0)
    zero = np.array(projection(longitude, latitude))
    if parameters.projection == "mgrs":
        zero -= zero % MGRS_SQUARE
    xy: Floats = np.column_stack(projection(degrees[:, 1], degrees[:, 0])) - zero
    return xy


def _utm_zone(latitude: float, longitude: float) -> int:
    if 56 <= latitude < 64 and 3 <= longitude < 12:  # south-west Norway
        return 32
    if latitude >= 72 and 0 <= longitude < 42:  # Svalbard
        return 31 + 2 * int((longitude + 3) // 12)
    return int((longitude + 180) // 6) % 60 + 1
