"""`roadcast train pedestrians`: rebuilds the shipped model and its card, or fine-tunes a model on bags."""

import numpy as np
import torch

from model_training.pedestrians import card
from model_training.pedestrians.bystanders import add_bystanders
from model_training.pedestrians.design import COMPARED, Design
from model_training.pedestrians.evaluate import benchmark_sections, deployed_sections
from model_training.pedestrians.fitting import fit
from model_training.pedestrians.network import SocialLstm
from model_training.pedestrians.own_bags import fine_tune
from model_training.pedestrians.public_data import held_out_sets, training_set
from model_training.pedestrians.samples import Samples
from model_training.pedestrians.scoring import score_table, scored
from model_training.pedestrians.storage import save
from model_training.reporting import write_report
from model_training.request import Request
from roadcast_core.arrays import Floats

STEPS = 7000
COMPARISON_STEPS = 800
COMPARED_ON = "DUT"


def train(request: Request) -> None:
    if request.recordings:
        fine_tune(request)
        return
    chosen = request.parameters.pedestrians
    design = Design().varied(chosen.train_interaction, chosen.train_loss)
    samples, weights = training_set(request.data, request.effort, np.random.default_rng(request.seed))
    network = _trained(design, samples, weights, STEPS, request)
    path = save(network, request.output)
    print(f"Wrote {path}. Measuring it for its card.")
    write_report(
        path.with_suffix(".md"),
        card.introduction(network, request),
        *deployed_sections(network, request),
        card.COMPARISON,
        _comparison(samples, weights, request),
        *benchmark_sections(request),
        card.LIMITS,
    )


def _trained(design: Design, samples: Samples, weights: Floats, steps: int, request: Request) -> SocialLstm:
    torch.manual_seed(request.seed)
    network = SocialLstm(design)
    fit(network, samples, weights, steps * request.effort, disturb=add_bystanders)
    return network


def _comparison(samples: Samples, weights: Floats, request: Request) -> str:
    test = held_out_sets(request.data, False, request.effort)[COMPARED_ON]
    designs = [Design().varied(*choice) for choice in COMPARED]
    return score_table(
        {each.title: scored(_trained(each, samples, weights, COMPARISON_STEPS, request), test) for each in designs}
    )
