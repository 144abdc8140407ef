"""`roadcast evaluate pedestrian-risk`: the clusters, the choice of K, and the levels against hindsight."""

from pathlib import Path

import numpy as np

from model_training.clustering import METHODS
from model_training.pedestrian_risk.data import Samples, load
from model_training.pedestrian_risk.learning import COUNTS, Learned, learn, votes
from model_training.reporting import Estimate, bootstrap, markdown_table, plot, write_report
from model_training.request import Request
from risk_assessment.pedestrian_classifier import PedestrianClassifier
from risk_assessment.pedestrian_features import FEATURES, LATER, SOON
from roadcast_core.arrays import Ints, Mask
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import Level

COLOURS = np.array(["tab:green", "tab:orange", "tab:red"])
SURE = 2.0  # s before a hit, from which the level should be HIGH


def evaluate(request: Request) -> None:
    samples, tested = load(request)
    if not len(tested):
        raise RoadcastError("The recordings are too short to keep a fifth of them for the test.")
    report(samples, tested, request)


def report(samples: Samples, tested: Samples, request: Request) -> None:
    method = request.parameters.pedestrian_risk.clustering
    variants = {
        (name, meeting): learn(samples, name, request.seed, meeting)
        for meeting in (True, False)
        for name in ("kpca", "spectral")
    }
    in_use = PedestrianClassifier(request.parameters).levels(tested.features, 1.0)
    levels = {"the model in use, with the floor": np.maximum(in_use, tested.floor), "the model in use alone": in_use}
    levels |= {_title(*key): learned.levels(tested.features) for key, learned in variants.items()}
    radial = tested.features[:, FEATURES.index("closing_rate_0")] > np.tanh(1 / SOON)
    levels |= {"the floor alone": tested.floor, f"radial time to collision under {SOON:g} s": radial * Level.HIGH}
    choices = [[_title(*key), *votes(one.sweep).values(), len(one.cluster_level)] for key, one in variants.items()]
    chosen = variants[method, True]
    clusters = [
        [(chosen.cluster == k).mean(), chosen.hit_soon[k], chosen.hit_later[k], Level(chosen.cluster_level[k]).name]
        for k in np.lexsort((chosen.hit_later, chosen.cluster_level))
    ]
    _draw(chosen, method, request.output / "pedestrian_risk_clusters.png")
    header = ["Levels from", f"HIGH when hit within {SURE:g} s", f"Raised when hit within {LATER:g} s"]
    write_report(
        request.output / "pedestrian_risk_evaluation.md",
        "## Levels against hindsight",
        f"{len(tested)} held-out samples, {(tested.hit_time <= LATER).sum()} of them on a collision course.",
        markdown_table(
            [*header, "HIGH when never hit", "Raised when never hit"],
            [[name, *_shares(tested, found)] for name, found in levels.items()],
            3,
        ),
        "## Clusters",
        markdown_table(["Clustering", "K by AIC", "K by BIC", "K by silhouette", "Chosen"], choices),
        markdown_table(["Share of samples", "Hit soon", f"Hit within {LATER:g} s", "Level"], clusters),
        "![The choice of K, and the clusters](pedestrian_risk_clusters.png)",
    )


def _title(method: str, meeting: bool) -> str:
    return METHODS[method] + ("" if meeting else ", the paper's features alone")


def _shares(tested: Samples, levels: Ints) -> list[Estimate]:
    def share(flags: Mask, among: Mask) -> Estimate:
        return bootstrap(lambda rows: flags[rows][among[rows]].sum() / max(among[rows].sum(), 1), tested.group, 200)

    high, raised, hit = levels == Level.HIGH, levels > Level.LOW, tested.hit_time <= LATER
    return [share(high, tested.hit_time <= SURE), share(raised, hit), share(high, ~hit), share(raised, ~hit)]


def _draw(learned: Learned, method: str, path: Path) -> None:
    features = learned.samples.features
    with plot(path, 2, 2) as (information, silhouette, place, meeting):
        information.plot(COUNTS, learned.sweep.aic, "o-", label="AIC")
        information.plot(COUNTS, learned.sweep.bic, "o-", label="BIC")
        information.set(xlabel="K", title=METHODS[method])
        information.legend()
        silhouette.plot(COUNTS, learned.sweep.silhouette, "o-")
        silhouette.set(xlabel="K", title="Silhouette")
        rate, met = (features[:, FEATURES.index(name)] for name in ("closing_rate_0", "met"))
        place.scatter(rate, met, 4, learned.cluster, cmap="tab10")
        place.set(xlabel="tanh(1 s / radial time to collision)", ylabel="probability of meeting", title="By cluster")
        meeting.scatter(rate, met, 4, COLOURS[learned.cluster_level[learned.cluster]])
        meeting.set(xlabel="tanh(1 s / radial time to collision)", title="By level: green LOW, red HIGH")
