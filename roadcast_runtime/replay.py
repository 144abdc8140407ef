"""Bag in, bag out: the same stages as the live nodes, in one process and with no ROS."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from drive_logs.bags.storage import Record
from drive_logs.bags.writer import write_bag
from roadcast_core.codecs.forecast import published
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import Forecast
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.outputs import recorded
from roadcast_runtime.pipeline import Pipeline
from roadcast_runtime.provenance import provenance
from roadcast_runtime.replay_summary import ReplaySummary


class Replay:
    """One pass over a bag."""

    def __init__(self, inputs: BagInputs) -> None:
        inputs.require_sensors()
        self.inputs = inputs
        self.summary = ReplaySummary(inputs.bag.start)
        self._pipeline = Pipeline(inputs.parameters)

    def forecasts(
        self, records: Iterable[Record], after_each: Callable[[Record], None] = lambda _: None
    ) -> Iterator[tuple[int, Forecast]]:
        """Each forecast with its time on the bag's clock. Raises at the end if none was usable."""
        time = 0
        for record in records:
            previous, time = time, record[0]
            for arrival in self.inputs.decoded(record):
                yield from self._timed(self._pipeline.push(arrival), previous or time, time)
            after_each(record)
        yield from self._timed(self._pipeline.finish(), time, time)
        self.summary.watch(self._pipeline.fusion, time)
        if not self.summary.usable:
            causes = self.summary.input_problems() or [
                "Ego motion and objects never arrive together for a whole frame."
            ]
            raise RoadcastError(" ".join([f"The bag {self.inputs.bag.path} gives no usable forecast.", *causes]))

    def write(self, records: Iterable[Record], output: Path, copy_inputs: bool = False) -> None:
        inputs = self.inputs
        if output.exists() and any(output.samefile(file) for file in inputs.bag.files):
            raise RoadcastError(f"{output} is the input bag, which replay never overwrites: choose another output.")
        if output.suffix.lower() != ".mcap":
            raise RoadcastError(f"The output is one MCAP file, so its name must end in .mcap, and {output} does not.")
        with write_bag(output, provenance(inputs.parameters)) as bag:

            def copy(record: Record) -> None:
                time, topic, data = record
                if copy_inputs and data:
                    bag.write(topic, inputs.bag.topics[topic].type, time, data)

            for time, forecast in self.forecasts(records, copy):
                for channel, data in recorded(forecast, inputs.parameters):
                    bag.write(channel.topic, channel.type, time, data)

    def _timed(self, forecasts: list[Forecast], previous: int, now: int) -> Iterator[tuple[int, Forecast]]:
        for forecast in forecasts:
            # The frame closed between these two arrivals. Its stamp spaces frames evenly where the clocks agree.
            time = min(max(forecast.scene.stamp, previous), now)
            self.summary.add(published(forecast), time)
            self.summary.watch(self._pipeline.fusion, time, forecast.status)
            yield time, forecast
