"""Builds `Parameters` from a ROS 2 parameter file, `--set` options or a node's flat names, with errors that help."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.describe import ANY_NAME, Declaration, declaration_of, declarations

ALL_NODES = "/**"
ROS_SECTION = "ros__parameters"
ROS_OWN_PARAMETERS = ("use_sim_time",)
MAX_CONFIG_BYTES = 1_000_000
FALSE_SPACES = {"\t": "tabs", "\N{NO-BREAK SPACE}": "no-break spaces, as copied from a web page"}


def load_parameters(config: Path | None = None, settings: Sequence[str] = ()) -> Parameters:
    """The defaults, then the file, then each NAME=VALUE."""
    values = read_config(config) if config else {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise RoadcastError(f"--set takes NAME=VALUE, but got {setting!r}.")
        name = name.removesuffix(":")  # ROS writes NAME:=VALUE
        values[name] = _interpreted(_known(name), value, Path.cwd())
    return from_flat(values)


def flatten(parameters: Parameters) -> dict[str, Any]:
    """Every value by its dotted name. Lists are tuples."""
    return dict(_leaves(parameters.model_dump(), ""))


def changed(parameters: Parameters) -> dict[str, Any]:
    """The values that differ from their defaults."""
    return {name: value for name, value in flatten(parameters).items() if value != _known(name).default}


def named_files(parameters: Parameters) -> dict[str, Path]:
    """The models, DBC files and map that are set."""
    return {name: Path(value) for name, value in changed(parameters).items() if _known(name).is_file}


def from_flat(values: Mapping[str, Any], base: Parameters | None = None) -> Parameters:
    """`base`, or the defaults, with the given dotted names set."""
    nested = (base or Parameters()).model_dump()
    for name, value in values.items():
        _known(name)
        *groups, key = name.split(".")
        group = nested
        for part in groups:
            group = group.setdefault(part, {})
        group[key] = value
    for family in ("extra_radars", "extra_cameras"):
        for name, sensor in nested[family].items():
            if "topic" not in sensor:
                raise RoadcastError(f"{family}.{name} needs a topic: set {family}.{name}.topic.")
    try:
        return Parameters.model_validate(nested)
    except ValidationError as error:
        raise RoadcastError(_explained(error)) from error


def read_config(path: Path) -> dict[str, Any]:
    """A parameter file's values by dotted name, as text that `from_flat` converts."""
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for name, node in _entries(_document(path), "", path):
        line = node.start_mark.line + 1
        if name in lines:
            raise RoadcastError(f"{path} sets {name} twice, on lines {lines[name]} and {line}.")
        lines[name] = line
        if name not in ROS_OWN_PARAMETERS:
            place = f"{path}, line {line}: "
            values[name] = _interpreted(_known(name, place), _text(node, place), path.parent)
    return values


def _document(path: Path) -> yaml.Node | None:
    if not path.is_file():
        raise RoadcastError(f"The config file {path} does not exist.")
    if path.stat().st_size > MAX_CONFIG_BYTES:
        raise RoadcastError(f"{path} is over {MAX_CONFIG_BYTES // 10**6} MB, too large for a config file.")
    try:
        # Nodes, not values: YAML's own guesses would turn the gear "N" or a topic "no" into something else.
        document: yaml.Node | None = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        text = (error.problem_mark.buffer if error.problem_mark else None) or ""
        hints = [f" It holds {name}: use plain spaces." for space, name in FALSE_SPACES.items() if space in text]
        raise RoadcastError(f"{path}{line}: not valid YAML: {error.problem}.{''.join(hints)}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise RoadcastError(f"{path} is not a YAML text file in UTF-8 or UTF-16.") from error
    return document


def _entries(node: yaml.Node | None, prefix: str, path: Path, depth: int = 0) -> Iterator[tuple[str, yaml.Node]]:
    if node is None or _is_null(node):
        return
    if not isinstance(node, yaml.MappingNode):
        raise RoadcastError(f"{path}, line {node.start_mark.line + 1}: expected `name: value` lines.")
    for key, value in node.value:
        place = f"{path}, line {key.start_mark.line + 1}: "
        name = prefix + str(key.value)
        if (name, depth) in ((ALL_NODES, 0), (ROS_SECTION, 0), (ROS_SECTION, 1)):
            yield from _entries(value, "", path, depth + 1)
        elif _is_group(name):
            yield from _entries(value, f"{name}.", path, depth + 1)
        elif not isinstance(value, yaml.MappingNode):
            yield name, value
        elif name.startswith("/") or any(inner.value == ROS_SECTION for inner, _ in value.value):
            raise RoadcastError(f"{place}all nodes share their parameters, so write `{ALL_NODES}` for `{name}`.")
        else:
            raise RoadcastError(f"{place}there is no group of parameters called {name}.{_suggestion(name, _groups())}")


def _groups() -> set[str]:
    parts = [name.split(".") for name in declarations()]
    return {".".join(name[:length]) for name in parts for length in range(1, len(name))}


def _is_group(name: str) -> bool:
    family, _, member = name.partition(".")
    groups = _groups()
    return name in groups or (f"{family}.{ANY_NAME}" in groups and "." not in member)


def _is_null(node: yaml.Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _text(node: yaml.Node, place: str) -> str | list[str]:
    if isinstance(node, yaml.ScalarNode):
        return "" if _is_null(node) else str(node.value)
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise RoadcastError(f"{place}a list may hold only numbers or names.")
    return [str(item.value) for item in node.value]


def _interpreted(declaration: Declaration, value: str | list[str], folder: Path) -> Any:
    if isinstance(value, list):
        return value
    if declaration.is_list:
        return [item.strip(" '\"") for item in value.strip("[] ").split(",") if item.strip()]
    if declaration.is_file and value:
        return str((folder / Path(value).expanduser()).absolute())
    spellings = {choice.lower(): choice for choice in declaration.choices}
    return spellings.get(value.lower(), value)


def _known(name: str, place: str = "") -> Declaration:
    declaration = declaration_of(name)
    if declaration is None:
        sentence = f"{place}there is" if place else "There is"
        hint = _suggestion(name, set(declarations())) or " docs/parameters.md lists them all."
        raise RoadcastError(f"{sentence} no parameter called {name}.{hint}")
    return declaration


def _suggestion(name: str, names: set[str]) -> str:
    close = get_close_matches(name.lower(), sorted(names), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _leaves(nested: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, float(value) if _known(prefix + key).annotation is float else value


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    name = ".".join(part for part in first["loc"] if isinstance(part, str))
    reason = first["msg"].removeprefix("Value error, ").rstrip(".")
    declaration = declaration_of(name)
    if declaration is None:
        return f"{name}: {reason}." if name else f"{reason}."
    if declaration.limits:
        reason = f"it takes a {'whole ' if declaration.annotation is int else ''}number from {declaration.allowed}"
    elif declaration.annotation is bool:
        reason = "it takes true or false"
    elif declaration.choices:
        reason = f"it takes {declaration.allowed}"
    return f"{name} cannot be {first['input']!r}: {reason[0].lower()}{reason[1:]}."
