"""The public recordings, seen through simulated sensors and the real tracker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from drive_logs.datasets import citr, dut, eth_ucy, vru
from drive_logs.drive import Drive
from drive_logs.sensors import NOISY, SensorSetup
from model_training.pedestrians import steady_movers
from model_training.pedestrians.samples import Samples
from model_training.pedestrians.staging import excerpt, staged
from model_training.tracking import tracked
from roadcast_core.arrays import Floats
from roadcast_core.timebase import FRAME

LONGEST_CLIP = 40.0  # s; longer recordings are cut up
LATEST_START = 3.0  # s
EVERYWHERE = (-150.0, 150.0, 150.0)
TEST_STRIDE = 10  # frames

DriveT = TypeVar("DriveT")


@dataclass(frozen=True)
class Viewing:
    """One way of sensing a recording."""

    noise: float = 0.0  # 1 is a production camera's
    misses: float = 0.0
    rate: float | None = None  # Hz; None keeps the source's
    # A clip is cut around its event, so a track's age would tell when that comes. Young tracks are only taken from
    # clips that are joined at a random time.
    joined_late: bool = False


@dataclass(frozen=True)
class Source:
    name: str
    read: Callable[[Path], Iterator[Drive]]
    held_out: Callable[[str], bool]
    rate: float  # Hz
    spacing: float  # m between clips on the stage
    stride: int  # frames between training samples
    # VRU's clips were picked for their starts and stops. Where noise hides the first signs of one, the network falls
    # back on how common they are, so VRU's share has to be small there or every walker is expected to slow down.
    clean_share: float
    noisy_share: float

    def clips(self, data: Path, held_out: bool) -> list[Drive]:
        clips = []
        for drive in self.read(data):
            if self.held_out(drive.name) == held_out:
                frames = round(LONGEST_CLIP / drive.t[1])
                clips += [excerpt(drive, slice(first, first + frames)) for first in range(0, len(drive.t), frames)]
        return [clip for clip in clips if len(clip.kind) and clip.t[-1] > LATEST_START]

    def samples(self, clips: Sequence[Drive], viewing: Viewing, stride: int, rng: np.random.Generator) -> Samples:
        if viewing.joined_late:
            clips = [_joined_late(clip, rng) for clip in clips]
        setup = SensorSetup(noise=viewing.noise, misses=viewing.misses, view=EVERYWHERE)
        samples = Samples.stacked(
            [
                stage.samples(frame)
                for stage in staged(clips, self.spacing, viewing.rate or self.rate, rng)
                for frame in tracked(stage.drive, setup, rng)
                if round(frame.t / FRAME) % stride == 0
            ]
        )
        return samples if viewing.joined_late else samples.take(samples.has_full_history)


def _joined_late(clip: Drive, rng: np.random.Generator) -> Drive:
    later = excerpt(clip, slice(int(np.searchsorted(clip.t, rng.uniform(0, LATEST_START))), None))
    return later if len(later.kind) and len(later.t) > 1 else clip


def _vru(group: str) -> Callable[[Path], Iterator[Drive]]:
    return lambda data: (drive for drive in vru.drives(data) if group in drive.name)


# ETH/UCY is sampled only at its own 2.5 Hz instants: between them, interpolation would show the next one.
SOURCES = (
    Source("VRU pedestrians", _vru("pedestrians"), vru.held_out, 25.0, 10.0, 2, 0.53, 0.12),
    Source("VRU cyclists", _vru("cyclists"), vru.held_out, 12.5, 13.0, 6, 0.07, 0.09),
    Source("DUT", dut.drives, dut.held_out, dut.RATE, 40.0, 5, 0.26, 0.22),
    Source("CITR", citr.drives, citr.held_out, citr.RATE, 20.0, 10, 0.04, 0.08),
    Source("ETH/UCY", eth_ucy.drives, eth_ucy.held_out, 25.0, 26.0, 20, 0.07, 0.20),
)
STEADY_MOVERS = Source("Steady movers", lambda _: steady_movers.drives(), lambda _: False, 25.0, 10.0, 5, 0.03, 0.29)

VIEWINGS = {  # with their shares of training
    Viewing(): 0.40,
    Viewing(misses=0.02, joined_late=True): 0.15,
    Viewing(noise=0.1, misses=0.05, rate=10.0, joined_late=True): 0.12,
    Viewing(noise=0.3, misses=0.05, joined_late=True): 0.10,
    Viewing(noise=1.0, misses=0.05, joined_late=True): 0.13,
    Viewing(noise=0.8, misses=0.1, rate=10.0, joined_late=True): 0.10,
}


def training_set(data: Path, effort: float, rng: np.random.Generator) -> tuple[Samples, Floats]:
    """Samples, and how often to draw each. An effort below 1 takes that share of the clips."""
    parts, weights = [], []
    for source in tqdm((*SOURCES, STEADY_MOVERS), "Tracking", leave=False, disable=None):
        clips = thinned(source.clips(data, held_out=False), effort)
        for viewing, share in VIEWINGS.items():
            parts.append(source.samples(clips, viewing, source.stride, rng))
            of_source = source.noisy_share if viewing.noise else source.clean_share
            weights.append(np.full(len(parts[-1]), of_source * share / max(len(parts[-1]), 1)))
    return Samples.stacked(parts), np.concatenate(weights)


def held_out_sets(data: Path, noisy: bool, effort: float) -> dict[str, Samples]:
    viewing, rng = Viewing(NOISY.noise, NOISY.misses) if noisy else Viewing(), np.random.default_rng(0)
    return {
        source.name: source.samples(thinned(source.clips(data, held_out=True), effort), viewing, TEST_STRIDE, rng)
        for source in SOURCES
    }


def thinned(drives: list[DriveT], effort: float) -> list[DriveT]:
    return drives[:: max(round(1 / effort), 1)]
