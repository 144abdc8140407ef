"""`roadcast train pedestrians`: rebuilds the shipped model and its card, or fine-tunes a model on bags."""

import numpy as np
import torch

from model_training.pedestrians import card
from model_training.pedestrians.bystanders import add_bystanders
from model_training.pedestrians.design import Design
from model_training.pedestrians.evaluate import benchmark_sections, deployed_sections
from model_training.pedestrians.fitting import fit
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.own_bags import fine_tune
from model_training.pedestrians.public_data import training_set
from model_training.pedestrians.storage import save
from model_training.reporting import write_report
from model_training.request import Request

STEPS = 7000


def train(request: Request) -> None:
    if request.recordings:
        fine_tune(request)
        return
    chosen = request.parameters.pedestrians
    design = Design().varied(chosen.train_interaction, chosen.train_loss)
    samples, weights = training_set(request.data, request.effort, np.random.default_rng(request.seed))
    torch.manual_seed(request.seed)
    network = SocialLstm(design)
    fit(network, samples, weights, STEPS * request.effort, disturb=add_bystanders)
    path = save(network, request.output)
    print(f"Wrote {path}. Measuring it for its card.")
    write_report(
        path.with_suffix(".md"),
        card.introduction(network, request),
        *deployed_sections(network, request),
        *benchmark_sections(request),
        card.LIMITS,
    )
