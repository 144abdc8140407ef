"""Loads ONNX models the way a shared vehicle computer needs: one thread, no spinning, checked before use."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from roadcast_core.errors import RoadcastError

MODEL_FORMAT = 1
METADATA_KEY = "roadcast"


class Model:
    """An ONNX file written by `roadcast train`. `settings` holds what training stored beside the weights."""

    def __init__(self, path: Path, name: str, features: Sequence[str], providers: Sequence[str]) -> None:
        self._session = _open(path, providers)
        stored = self._session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
        metadata = json.loads(stored) if stored else {}
        if metadata.get("name") != name:
            raise RoadcastError(f"{path} is not a {name} model written by `roadcast train`.")
        if metadata["format"] > MODEL_FORMAT:
            raise RoadcastError(f"{path} has model format {metadata['format']}, which needs a newer roadcast.")
        if metadata["features"] != list(features):
            raise RoadcastError(
                f"{path} was trained on the features {', '.join(metadata['features'])}, "
                f"but the {name} model is given {', '.join(features)}."
            )
        self.path = path
        self.settings: dict[str, Any] = metadata["settings"]

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs


def _open(path: Path, providers: Sequence[str]) -> onnxruntime.InferenceSession:
    if not path.is_file():
        raise RoadcastError(f"The model file {path} does not exist.")
    available = onnxruntime.get_available_providers()
    if absent := [provider for provider in providers if provider not in available]:
        raise RoadcastError(f"This ONNX Runtime has no {absent[0]}; it has {', '.join(available)}.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers=list(providers))
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise RoadcastError(f"{path} cannot be loaded as an ONNX model: {error}") from error
    # A provider whose libraries are missing is dropped with only a log line.
    if dropped := [provider for provider in providers if provider not in session.get_providers()]:
        raise RoadcastError(f"ONNX Runtime could not start {dropped[0]}; its log says why.")
    return session
