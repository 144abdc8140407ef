"""The one table of what the forecast stage publishes, live and in replay."""

from collections.abc import Callable
from dataclasses import dataclass

from planner_feed.markers import draw
from roadcast_core.codecs.autoware import PREDICTED_OBJECTS_TYPE, encode_predicted_objects
from roadcast_core.codecs.forecast import FORECAST_TYPE, encode_forecast
from roadcast_core.codecs.markers import MARKERS_TYPE, encode_markers
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Forecast
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME_NS

MARKER_PERIOD_NS = 100_000_000


@dataclass(frozen=True)
class Output:
    topic: str  # relative to the nodes' namespace; a bag has it under "/"
    type: str
    encode: Callable[[Forecast], bytes]
    due: Callable[[Forecast], bool]  # whether this frame has such a message at all
    on_demand: bool  # live, it is built only while someone subscribes


def _suits_autoware(forecast: Forecast) -> bool:
    """PredictedObjects has no status: Autoware learns of a fault when the topic falls silent."""
    return forecast.scene.localised and forecast.status != Status.STALE


FORECAST = Output("roadcast/forecast", FORECAST_TYPE, encode_forecast, lambda _: True, on_demand=False)
PREDICTED_OBJECTS = Output(
    "roadcast/predicted_objects", PREDICTED_OBJECTS_TYPE, encode_predicted_objects, _suits_autoware, on_demand=True
)
MARKERS = Output(
    "roadcast/markers",
    MARKERS_TYPE,
    lambda forecast: encode_markers(forecast.scene.stamp, draw(forecast)),
    lambda forecast: forecast.scene.stamp % MARKER_PERIOD_NS < FRAME_NS,
    on_demand=True,
)
OUTPUTS = (FORECAST, PREDICTED_OBJECTS, MARKERS)


def recorded(forecast: Forecast, parameters: Parameters) -> list[tuple[Output, bytes]]:
    """The messages that replay writes for one frame."""
    with_markers = forecast.scene.localised or parameters.output.markers
    wanted = [output for output in OUTPUTS if output is not MARKERS or with_markers]
    return [(output, output.encode(forecast)) for output in wanted if output.due(forecast)]
