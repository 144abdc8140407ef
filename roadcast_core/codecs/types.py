"""Every message type that roadcast reads or writes, in one `rosbags` type store."""

from functools import cache
from pathlib import Path
from typing import Any

from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

_CORE = Path(__file__).parents[1]
THIRD_PARTY = _CORE / "third_party"
# An installed package has a copy made at build time; a checkout has only the source.
OWN_DEFINITIONS = _CORE / "msg" if (_CORE / "msg").is_dir() else _CORE.parent / "msg"


@cache
def typestore() -> Typestore:
    """ROS 2's common types, ours (`roadcast/msg/...`) and the third-party ones that we carry."""
    folders = {"roadcast": OWN_DEFINITIONS} | {path.parent.name: path for path in THIRD_PARTY.glob("*/msg")}
    definitions: Typesdict = {}
    for package, folder in folders.items():
        for path in sorted(folder.glob("*.msg")):
            definitions |= get_types_from_msg(path.read_text(encoding="utf-8"), f"{package}/msg/{path.stem}")
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(definitions)
    return store


def definition(type_name: str) -> str:
    """The type and all that it nests, as a bag embeds them (`ros2msg`)."""
    return typestore().generate_msgdef(type_name, ros_version=2)[0]


def message(type_name: str, *values: Any, **named: Any) -> Any:
    """A message object, such as `message("geometry_msgs/msg/Point", 1.0, 2.0, 0.0)`."""
    return typestore().types[type_name](*values, **named)


def serialize(value: Any) -> bytes:
    return bytes(typestore().serialize_cdr(value, value.__msgtype__))


def deserialize(data: bytes, type_name: str) -> Any:
    """Raises `rosbags.serde.SerdeError` on bytes of another type."""
    return typestore().deserialize_cdr(data, type_name)
