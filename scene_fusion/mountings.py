"""Where each sensor's frame is on the vehicle."""

from dataclasses import dataclass
from math import cos, sin

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.measurements import BASE_LINK, Mounting
from scene_fusion.rejected import ABSURD, Rejected

MAX_FRAMES = 4096


@dataclass(frozen=True, eq=False)
class Placement:
    """A rigid transform from some frame into another."""

    rotation: Floats  # 3 x 3
    translation: Floats  # 3

    @classmethod
    def planar(cls, x: float, y: float, yaw: float, z: float = 0.0) -> "Placement":
        c, s = cos(yaw), sin(yaw)
        return cls(np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]), np.array([x, y, z]))

    def after(self, first: "Placement") -> "Placement":
        return Placement(self.rotation @ first.rotation, self.apply(first.translation))

    def inverse(self) -> "Placement":
        return Placement(self.rotation.T, -self.rotation.T @ self.translation)

    def apply(self, points: Floats) -> Floats:
        moved: Floats = points @ self.rotation.T + self.translation
        return moved


IDENTITY = Placement.planar(0, 0, 0)


def from_parameter(mounting: tuple[float, ...]) -> Placement:
    """x, y, z, roll, pitch, yaw, with the angles about fixed axes as in URDF."""
    from scipy.spatial.transform import Rotation

    return Placement(Rotation.from_euler("xyz", mounting[3:]).as_matrix(), np.array(mounting[:3]))


class FrameTree:
    """The static transforms heard so far."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Placement]] = {}
        self._found: dict[str, Placement | None] = {}

    def add(self, mounting: Mounting) -> None:
        from scipy.spatial.transform import Rotation

        length = np.linalg.norm(mounting.rotation)
        if not (np.isfinite(mounting.translation).all() and 0.5 < length < 2):
            raise Rejected(ABSURD, f"The static transform of frame '{mounting.child}' is not a valid pose.")
        child = mounting.child.lstrip("/")  # ROS 1 bags often have the leading slash, which tf2 strips too
        if child not in self._parents and len(self._parents) >= MAX_FRAMES:
            raise Rejected("too many frames")
        placement = Placement(Rotation.from_quat(mounting.rotation).as_matrix(), mounting.translation)
        self._parents[child] = mounting.parent.lstrip("/"), placement
        self._found.clear()

    def placement(self, frame: str) -> Placement | None:
        """From `frame` into base_link, through any chain that joins them."""
        frame = frame.lstrip("/")
        if frame not in self._found:
            if len(self._found) >= MAX_FRAMES:
                self._found.clear()
            (root, into_root), (own_root, base_into_root) = self._to_root(frame), self._to_root(BASE_LINK)
            self._found[frame] = base_into_root.inverse().after(into_root) if root == own_root else None
        return self._found[frame]

    def _to_root(self, frame: str) -> tuple[str, Placement]:
        placement, visited = IDENTITY, set()
        while frame in self._parents and frame not in visited:
            visited.add(frame)
            frame, step = self._parents[frame]
            placement = step.after(placement)
        return frame, placement
