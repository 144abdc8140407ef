"""The output folder's record of finished drives: one whole file each, so that a run can stop at any moment."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from drive_analysis.mining.drive import Mined, software
from drive_analysis.mining.locations import Location, key_of
from drive_analysis.mining.tables import FORMAT, SCHEMAS, table_path
from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import changed

SETTINGS = "mine.json"


class Ledger:
    def __init__(self, folder: Path, parameters: Parameters) -> None:
        """Refuses a folder whose results were made another way, as the tables would mix the two."""
        self._drives = folder / "finished"
        settings = json.loads(json.dumps({"format": FORMAT, **software(parameters), "parameters": changed(parameters)}))
        earlier = _read(folder / SETTINGS)
        if earlier is None and any(table_path(folder, name).exists() for name in SCHEMAS):
            raise RoadcastError(f"{folder} holds tables that mining did not write, or has lost its {SETTINGS}.")
        # Settings with which nothing could be mined are there to be corrected.
        if earlier not in (None, settings) and any(not error_of(mined) for _, mined in self.drives()):
            different = " and ".join(key for key in settings if settings[key] != (earlier or {}).get(key))
            raise RoadcastError(
                f"{folder} was mined with other settings ({different} in {SETTINGS}): choose another output folder."
            )
        self._drives.mkdir(parents=True, exist_ok=True)
        _write(folder / SETTINGS, settings)

    def is_done(self, bag: Location) -> bool:
        """A bag that failed, or has changed since, is not."""
        entry = _read(self._path(bag))
        return entry is not None and entry["version"] == bag.version and not error_of(entry["tables"])

    def record(self, bag: Location, mined: Mined) -> None:
        _write(self._path(bag), {"bag": bag.name, "version": bag.version, "tables": mined})

    def drives(self) -> Iterator[tuple[str, Mined]]:
        """Of this run and earlier ones, by name."""
        names = {entry["bag"]: path for path in self._drives.glob("*.json") if (entry := _read(path))}
        for name in sorted(names):
            if entry := _read(names[name]):
                yield name, entry["tables"]

    def _path(self, bag: Location) -> Path:
        return self._drives / f"{key_of(bag.name)}.json"


def error_of(mined: Mined) -> str:
    return str(mined["drives"][0].get("error", ""))


def _read(path: Path) -> dict[str, Any] | None:
    """None also for a file that a power loss left empty: its drive is mined again."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return content


def _write(path: Path, content: dict[str, Any]) -> None:
    with whole_file(path) as partial:
        partial.write_text(json.dumps(content, indent=1), encoding="utf-8")
