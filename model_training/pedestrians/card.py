"""The words of the model's card. Its figures are measured each time it is written."""

from model_training.pedestrians.network import SocialLstm
from model_training.request import Request


def introduction(network: SocialLstm, request: Request) -> str:
    chosen = request.parameters.pedestrians.model_dump(exclude_defaults=True, exclude={"model"})
    options = "".join(f" --set pedestrians.{name}={value}" for name, value in chosen.items())
    return f"""\
# Pedestrian and cyclist paths

{network.design.title}: {sum(weights.numel() for weights in network.parameters()):,} weights, \
{network.design.modes} path(s) of 5 s from 1.92 s of history.
This rebuilds the model and every figure below, and `roadcast evaluate pedestrians` measures an existing model:

    roadcast train pedestrians --seed {request.seed} --effort {request.effort:g}{options}

## Data

| Set | By | Terms | Kept from training |
| --- | --- | --- | --- |
| VRU | TH Aschaffenburg | None stated | A fifth of the recordings, by a hash of their number |
| DUT | Yang, Li, Redmill and Özgüner | None stated | intersection_06 and _13, roundabout_04 and _11 |
| CITR | The same authors | None stated | The fourth take of each encounter |
| ETH/UCY | ETH Zurich; University of Cyprus | None stated | The scene Zara2 |

None of the four states a licence: judge that before commercial use. Generated steady walkers, runners and cyclists
make up 15% of training, mostly under noise. Everything passes through the real tracker six times, at 10 to 30 Hz,
from no noise to a production camera's. The held-out clips also guided the size, the mix and the training length."""


DEPLOYED = """\
## As deployed

Held-out clips, sensed without added noise and tracked; people seen for 1.92 s, sampled every 0.4 s. Errors are mean
distances at 3 s. Constant velocity uses whichever of seven look-backs suits each row best. Intervals are 95%, over
clips; with as few as DUT has they are rough."""

NOISY = """\
### With a camera's noise

The same clips up to 90 m away, with a depth error of 0.1 m + 2% of range and 5% misses."""

KITTI = """\
### KITTI, from a real detector

PointRCNN's pedestrians and cyclists at 10 Hz from a moving car, scored against the labels of KIT and TTIC
(CC BY-NC-SA). These drives only test."""

BENCHMARK = """\
## The standard ETH/UCY protocol

8 steps of 0.4 s in and 12 out, on every full window, without the tracker. These rows are not the deployed weights:
each scene is predicted by a network trained on the other ETH/UCY files alone. The single path is the likeliest of 20,
and the best of 20 is chosen for ADE and FDE separately. One seed. There is no validation split: the optimiser and the
length of training were chosen from three runs of the last row. The rows marked short had a third of its training, and
compare the interactions and losses; MSE and the Gaussian likelihood give one path. Published rows are quoted: the
single paths from EqMotion's comparison, and Trajectron++'s best of 20 from after the fix of its leak."""

LIMITS = """\
## Limits

- All training recordings are from fixed cameras at campuses, pavements and one junction. Their vehicles are slow.
- It knows no kerbs, crossings, signals or body pose, so a start or a stop shows only once the motion changes.
- VRU's clips were cut around starts and stops, so someone who stands alone is given a high chance of setting off.
- Points after 3 s are learned from the recordings that last that long, and are not scored here."""
