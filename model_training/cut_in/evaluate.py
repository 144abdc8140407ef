"""`roadcast evaluate cut-in`: scores the selected model beside Autoware's rules."""

import torch

from cutin_prediction.estimators import estimator_for
from drive_logs.datasets.ngsim import HELD_OUT_FOLD, fold_of, read_passages
from model_training.cut_in import card
from model_training.cut_in.conditions import tracked_under
from model_training.cut_in.event_report import calibration_table, event_plot, event_table
from model_training.cut_in.examples import Examples
from model_training.cut_in.own_recordings import own_examples
from model_training.cut_in.paper_report import paper_sections
from model_training.cut_in.scoring import Answers
from model_training.reporting import write_report
from model_training.request import Request
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters


def evaluate(request: Request) -> None:
    estimator_for(request.parameters)  # a wrong model file is refused before minutes of tracking
    rate = request.parameters.cut_in.false_alarms_per_hour
    models = {"Selected model": request.parameters}
    if request.recordings:
        examples, more = own_examples(request), []
    else:
        held_out = [passage for passage in read_passages(request.data) if fold_of(passage.vehicle) == HELD_OUT_FOLD]
        examples, more = tracked_under("clean", held_out, request.seed), further_sections(request, models)
    _require_cut_ins(examples)
    answers = {name: Answers.of(examples, parameters) for name, parameters in models.items()}
    write_report(
        request.output / "cut_in_evaluation.md",
        f"# Cut-in warnings on {'these recordings' if request.recordings else 'the held-out fifth of US-101'}",
        f"With `cut_in.false_alarms_per_hour={rate:g}`. {card.TERMS}",
        event_table(examples, answers, rate),
        event_plot(request.output / "cut_in_evaluation.png", examples, answers, rate),
        calibration_table(examples, answers["Selected model"]),
        *more,
    )


def further_sections(request: Request, models: dict[str, Parameters]) -> list[str]:
    from model_training.cut_in.other_roads import other_road_sections  # needs SUMO, which own recordings do not

    torch.manual_seed(request.seed)
    passages = read_passages(request.data)
    held_out = [passage.vehicle for passage in passages if fold_of(passage.vehicle) == HELD_OUT_FOLD]
    rate = request.parameters.cut_in.false_alarms_per_hour
    return [
        "## Other roads and sensors",
        *other_road_sections(request.data, models, rate, request.seed, request.effort),
        "## The paper's protocol",
        *paper_sections(passages, held_out, request.output, request.seed, request.effort),
    ]


def _require_cut_ins(examples: Examples) -> None:
    if not len(examples.hindsight.cut_ins):
        raise RoadcastError("These recordings hold no cut-in to score; `roadcast report` counts false alarms alone.")
