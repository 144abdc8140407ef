"""`roadcast train pedestrian-risk`."""

from model_training.pedestrian_risk.data import load
from model_training.pedestrian_risk.learning import learn
from model_training.request import Request
from risk_assessment.pedestrian_classifier import NAME
from roadcast_core.errors import RoadcastError
from roadcast_core.predictions import Level


def train(request: Request) -> None:
    samples, _ = load(request)
    learned = learn(samples, request.parameters.pedestrian_risk.clustering, request.seed)
    if Level.HIGH not in learned.cluster_level or Level.LOW not in learned.cluster_level:
        raise RoadcastError(
            "The drives' encounters do not fall into both safe and dangerous clusters; add more drives."
        )
    path = request.output / f"{NAME}.onnx"
    learned.save(path)
    print(
        f"Found {len(learned.cluster_level)} clusters in {len(samples)} samples. "
        f"Use the model with --set pedestrian_risk.model={path}"
    )
