"""The paper's comparison of three networks: under its protocol, and under one that a vehicle could meet."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import auc, confusion_matrix, precision_recall_fscore_support, roc_auc_score, roc_curve

from drive_logs.passages import Passage
from model_training.cut_in import card
from model_training.cut_in.fitting import predicted
from model_training.cut_in.networks import PaperNetwork
from model_training.cut_in.paper_protocol import Windows, fit_paper, recorded_windows
from model_training.reporting import Estimate, bootstrap, markdown_table, plot
from roadcast_core.arrays import Floats
from roadcast_core.predictions import Intent

STEPS = 400
TEST_SHARE = 0.2
NETWORKS = {"LSTM": (False, False), "BiLSTM": (True, False), "Residual BiLSTM": (True, True)}
CLASSES = [intent.name.lower().replace("_in", "-in").replace("_", " ") for intent in Intent]


def paper_sections(
    passages: Sequence[Passage], held_out: Sequence[int], folder: Path, seed: int, effort: float
) -> list[str]:
    """Trains each network twice. `held_out` are the vehicles that the causal protocol tests on."""
    rng = np.random.default_rng(seed)
    centred = recorded_windows(passages, rng, causal=False).balanced(rng)
    causal = recorded_windows(passages, rng, causal=True)
    by_window, by_vehicle = rng.random(len(centred)) < TEST_SHARE, np.isin(causal.group, held_out)
    unseen = causal.take(by_vehicle)
    protocols = {
        "Paper's": (centred.take(~by_window), centred.take(by_window)),
        "Causal, by vehicle": (causal.take(~by_vehicle).balanced(rng), unseen.balanced(rng)),
    }
    ahead_of_line = unseen.take(~unseen.across)
    accuracies, per_class, best = [], [], {}
    for name, (both_ways, residual) in NETWORKS.items():
        row: list[object] = [name]
        for protocol, (training, testing) in protocols.items():
            network = PaperNetwork(both_ways=both_ways, residual=residual)
            fit_paper(network, training.with_mirror_images(), max(round(STEPS * effort), 1), rng)
            testing = testing.with_mirror_images()
            probabilities = predicted(network, testing.features)
            row.append(f"{_accuracy(testing, probabilities):.1%}")
            per_class += [[name, protocol, *cells] for cells in _per_class(testing, probabilities)]
            best[protocol] = testing, probabilities
        flagged = np.isin(
            predicted(network, ahead_of_line.features).argmax(1), (Intent.LEFT_CUT_IN, Intent.RIGHT_CUT_IN)
        )
        accuracies.append([*row, f"{ahead_of_line.cuts_in[flagged].sum() / max(flagged.sum(), 1):.0%}"])
    _draw(folder / "cut_in_paper.png", best)
    return [
        card.PAPER.format(across=centred.across.sum() / centred.cuts_in.sum()),
        markdown_table(
            ["Network", *protocols, "Causal, by vehicle: cut-in calls that are right on the road"], accuracies
        ),
        markdown_table(["Network", "Protocol", "Class", "Precision", "Recall", "F1", "AUC"], per_class, digits=3),
        "![Confusion matrices and ROC curves of the Residual BiLSTM](cut_in_paper.png)",
    ]


def _accuracy(windows: Windows, probabilities: Floats) -> Estimate:
    right = probabilities.argmax(1) == windows.intent
    return bootstrap(lambda rows: right[rows].mean(), windows.group)


def _per_class(windows: Windows, probabilities: Floats) -> list[list[object]]:
    scores = precision_recall_fscore_support(windows.intent, probabilities.argmax(1), zero_division=0)[:3]
    areas = roc_auc_score(np.eye(len(Intent))[windows.intent], probabilities, average=None)
    return [list(cells) for cells in zip(CLASSES, *scores, areas, strict=True)]


def _draw(path: Path, results: dict[str, tuple[Windows, Floats]]) -> None:
    with plot(path, len(results), 2) as panels:
        for (protocol, (windows, probabilities)), matrix, roc in zip(
            results.items(), panels[::2], panels[1::2], strict=True
        ):
            counts = confusion_matrix(windows.intent, probabilities.argmax(1))
            matrix.imshow(counts, cmap="Blues", vmax=2 * counts.max())
            for (true, called), count in np.ndenumerate(counts):
                matrix.text(called, true, count, ha="center", va="center")
            matrix.set_xticks(list(Intent), CLASSES, rotation=20)
            matrix.set_yticks(list(Intent), CLASSES)
            matrix.set(title=protocol, xlabel="Predicted", ylabel="True")
            matrix.grid(False)
            for intent, name in zip(Intent, CLASSES, strict=True):
                false, true_rate, _ = roc_curve(windows.intent == intent, probabilities[:, intent])
                roc.plot(false, true_rate, label=f"{name}: {auc(false, true_rate):.3f}")
            roc.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 0.3), ylim=(0.7, 1.005))
            roc.legend(title="AUC", fontsize="small")
