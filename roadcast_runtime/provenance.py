"""What made a result: the parameters, and the hash of every model and file that they name."""

import json
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import flatten, named_files

STAGES_WITH_MODELS = ("cutin_prediction", "trajectory_prediction", "risk_assessment")


def file_hashes(parameters: Parameters) -> dict[str, str]:
    """SHA-256 of the shipped models by file name, and of the user's models, DBC files and map by parameter."""
    paths = {path.name: path for stage in STAGES_WITH_MODELS for path in Path(str(files(stage))).rglob("*.onnx")}
    paths |= named_files(parameters)
    return {name: sha256(path.read_bytes()).hexdigest() for name, path in sorted(paths.items()) if path.is_file()}


def provenance(parameters: Parameters) -> dict[str, str]:
    """The entries, each JSON, that an output bag's metadata gets beside the version."""
    return {"parameters": json.dumps(flatten(parameters)), "sha256": json.dumps(file_hashes(parameters))}
