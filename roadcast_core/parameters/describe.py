"""Lists the parameters, and writes the default config file and the docs table from that list.

Run `python -m roadcast_core.parameters.describe` in a checkout after changing a parameter.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic.fields import FieldInfo

from roadcast_core.parameters import Parameters
from roadcast_core.parameters.fields import Group

ANY_NAME = "NAME"  # stands for the user's own name in `extra_radars.NAME.topic`
GENERATED = "Written by `python -m roadcast_core.parameters.describe`."


@dataclass(frozen=True)
class Declaration:
    name: str
    default: Any
    annotation: Any  # float, int, bool, str, a Literal, or tuple[..., ...]
    description: str
    unit: str
    limits: tuple[float, float] | None
    tunable: bool
    is_file: bool

    @property
    def is_list(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.annotation) if get_origin(self.annotation) is Literal else ()

    @property
    def allowed(self) -> str:
        """The range with its unit, or the choices; empty where the type says it all."""
        if self.limits:
            return f"{self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()
        return " or ".join(self.choices)


@cache
def declarations() -> dict[str, Declaration]:
    """Every parameter by dotted name, in the order of definition."""
    return {declaration.name: declaration for declaration in _declared(Parameters(), "")}


def declaration_of(name: str) -> Declaration | None:
    """Also finds the parameters of a sensor that the user named."""
    parts = name.split(".")
    return declarations().get(name) or declarations().get(".".join([parts[0], ANY_NAME, *parts[2:]]))


def _declared(group: Group, prefix: str) -> Iterator[Declaration]:
    for key, field in type(group).model_fields.items():
        value = getattr(group, key)
        if isinstance(value, Group):
            yield from _declared(value, f"{prefix}{key}.")
        elif isinstance(value, dict):
            yield from _declared(get_args(field.annotation)[1](), f"{prefix}{key}.{ANY_NAME}.")
        else:
            yield _declaration(prefix + key, value, field)


def _declaration(name: str, default: Any, field: FieldInfo) -> Declaration:
    extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    bounds = {side: getattr(bound, side) for bound in field.metadata for side in ("ge", "le") if hasattr(bound, side)}
    return Declaration(
        name=name,
        default=float(default) if field.annotation is float else default,
        annotation=field.annotation,
        description=field.description or "",
        unit=str(extra.get("unit", "")),
        limits=(bounds["ge"], bounds["le"]) if len(bounds) == 2 else None,
        tunable=bool(extra.get("tunable")),
        is_file=bool(extra.get("file")),
    )


def config_text(values: Mapping[str, Any], heading: str, notes: Mapping[str, str]) -> str:
    """A ROS 2 parameter file with the given dotted names, each under its note if it has one."""
    heading_end = "  ros__parameters:"
    lines = [*(f"# {line}" for line in heading.splitlines()), "/**:", heading_end]
    for prefix, names in groupby(values, lambda name: name.rpartition(".")[0]):
        if prefix and lines[-1] != heading_end:
            lines.append("")
        for name in names:
            lines += [f"    # {line}" for line in notes.get(name, "").splitlines()]
            # ROS cannot tell the type of an empty list, and refuses it.
            off = "# " if values[name] == () else ""
            lines.append(f"    {off}{name}: {_literal(values[name])}")
    return "\n".join(lines) + "\n"


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float):  # YAML 1.1 reads 1e-05, which has no point, as text
        return np.format_float_positional(value, trim="0")
    return json.dumps(value, ensure_ascii=False)


def _fixed() -> list[Declaration]:
    return [declaration for name, declaration in declarations().items() if f".{ANY_NAME}." not in name]


def default_config() -> str:
    notes = {one.name: one.description + (f" ({one.allowed})" if one.allowed else "") for one in _fixed()}
    heading = f"Every parameter at its default. Your own file needs only those that you change.\n{GENERATED}"
    return config_text({one.name: one.default for one in _fixed()}, heading, notes)


INTRODUCTION = f"""# Parameters

<!-- {GENERATED} -->

The nodes and every command take the same parameters, from a ROS 2 parameter file (`--config`, or the launch file's
`config`) and then from `--set NAME=VALUE`. Give only what differs from the default. Names may be nested or dotted:

```yaml
/**:
  ros__parameters:
    ego.front: 3.9
    radar:
      topic: /front_radar/tracks
    extra_radars.left:
      topic: /left_radar/tracks
      mounting: [3.4, 0.8, 0.5, 0.0, 0.0, 0.79]
```

An unknown name, a name given twice in the file or a value out of range stops start-up with a message. A relative path
starts at the config file's folder. After `--set`, a list is written with commas. `extra_radars.NAME` and
`extra_cameras.NAME` add sensors under names of your choice, with the parameters of `radar` and `camera`.
A parameter marked *tunable* may be changed on a running node.
"""


def docs_page() -> str:
    lines = [INTRODUCTION.rstrip()]
    for prefix, members in groupby(_fixed(), lambda one: one.name.rpartition(".")[0]):
        lines += ["", f"## {prefix or 'General'}", "", "| Name | Default | Range | Meaning |", "|---|---|---|---|"]
        for one in members:
            meaning = one.description.replace("|", "\\|") + (" *Tunable.*" if one.tunable else "")
            lines.append(f"| `{one.name}` | `{_literal(one.default)}` | {one.allowed} | {meaning} |")
    return "\n".join(lines) + "\n"


def generated_files() -> dict[Path, str]:
    checkout = Path(__file__).parents[2]
    return {checkout / "config/roadcast.yaml": default_config(), checkout / "docs/parameters.md": docs_page()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
