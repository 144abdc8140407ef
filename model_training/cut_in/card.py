"""The fixed text of the model cards."""

TERMS = """\
A cut-in is a vehicle, tracked for 3 s and up to 60 m ahead, whose centre crosses into the ego's lane and comes 0.6 m
in. Its lead is how long the warning had been on, unbroken, at the crossing: 0 for a miss, and 4 s at most. A warning
is false when no crossing follows within 6 s. All labels come from hindsight. Brackets are 95% intervals over draws of
whole vehicles or drives. Autoware's rules run on the same tracks, with their three-frame debounce taken as 0.2 s."""

SHIPPED = """\
# Cut-in model

`cut_in.onnx` gives the probability that a vehicle in the next lane crosses into the ego's within each half second up
to 6 s. It is the mean of three Residual BiLSTMs (2 layers of 16 units each way) that read the 1.92 s window in eight
steps, with the driver's lane keeping over the last 30 s, the gap to its leader, its side and the tracker's uncertainty.
`cut_in_paper.onnx` is the network of Guo et al., "Vehicle cut-in intention prediction based on Residual BiLSTM" (3
layers of 32, eight features, 48 steps), which `cut_in.method=paper` selects.

- **Data:** 287 passages of NGSIM US-101 (US DOT, CC BY-SA), each seen from a made-up ego in the lanes beside it.
- **Tracking:** by roadcast's own tracker, three times: as recorded; with sensor noise; and half of them warped in pace,
  speed, lane width and vehicle type, at 10 or 25 Hz, some with one sensor or no lane lines.
- **Generated:** 400 short, smooth lane changes, swerves and lane keepers, for training only, weighted to the
  recordings' frequency of cut-ins.
- **Split:** five folds by vehicle. Neither file was trained on the first, nor takes its thresholds from it.
- **Rebuild:** `roadcast train cut-in --output cutin_prediction/models` writes both files and this card, in about an
  hour on one core."""

CROSS_VALIDATED = """\
Each fold is scored by a model that was trained on the other four; the shipped file is the first of those five. The
inputs, the length of training and the warning's rules were chosen on these figures, which flatters them a little."""

FULL_TRAFFIC = """\
### Full traffic

The short US-101 scenes with every vehicle, seen from vehicles of their own. They are long enough to count false alarms,
but hold few whole cut-ins."""

SIMULATED = """\
### Simulated motorways

SUMO's sublane model at up to 37 m/s, with a lane that ends, sensor noise, and egos that change lane themselves. No
SUMO traffic was trained on."""

ANOTHER_SENSOR = """\
### Another sensor

The conflicts that the analysts of the 100-Car study (Virginia Tech Transportation Institute, CC0) put down to a vehicle
changing lane in front. There is only a narrow radar and no lane lines, so many are not seen until they are in the lane.
A warning counts if it is on, for the labelled side, within {seconds:g} s of the conflict's start."""

PAPER = """\
Accuracy on balanced classes. The paper reports 93.4% for the Residual BiLSTM and 85.2% for the LSTM, on its own
recordings. Its protocol smooths whole tracks, splits overlapping windows at random, and counts as cut-ins windows in
which the vehicle is already across the line ({across:.0%} of them here). The last column drops those, and the
balancing. Classes are balanced with mirror images, added after the split."""

LIMITS = """\
## Limits

- The recordings are one congested Californian freeway, at 11 m/s on average. Motorway speeds, trucks, motorcycles and
  bends are covered by warped and generated drives alone.
- The passages were picked for changing lane, so the probabilities are calibrated to traffic with about 35 cut-ins per
  neighbour-hour. In calmer traffic they are too high.
- Most of the recorded lane changes go towards the overtaking lane, and the model warns of those sooner.
- On a textbook-smooth lane change it is no earlier than rule A, which pays for that in false alarms.
- A narrow radar with a coarse gyro and no lane lines gives next to no warnings.
- The ego is made up, so the model knows nothing of the gap in the ego's lane, and it sees no indicators."""

FINE_TUNED = """\
# Cut-in model, fine-tuned

Trained further on the recordings below. The shipped model that it descends from was trained on NGSIM US-101 (US DOT,
CC BY-SA); highD's terms allow no commercial use. The recordings were dealt into {folds} folds, by bag or else by
vehicle, and each fold is scored by a model that was fine-tuned without it. `cut_in.onnx` was then fine-tuned on all of
them. Use it only if it beats the model that it started from.
{curve}"""

OWN_CURVE = "Its thresholds were measured on these folds."
KEPT_CURVE = "It keeps that model's thresholds, because new ones need an hour of neighbours that keep their lane."
