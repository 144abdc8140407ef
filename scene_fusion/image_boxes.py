"""Projects boxes in an image to the ground, which is taken to be base_link's plane z = 0."""

from dataclasses import replace

import numpy as np

from roadcast_core.geometry import norm
from roadcast_core.measurements import Boxes, CameraInfo, ImageBoxes
from roadcast_core.scene import Kind
from scene_fusion import kinds
from scene_fusion.mountings import Placement
from scene_fusion.rejected import Rejected

MIN_HEIGHT = 0.2  # m of the camera above the ground
PITCH_NOISE = 0.005  # rad: the body's pitching, the road's slope and the box's edge together
HEIGHT_SPREAD = 0.12  # of a kind's usual height
SIDE_NOISE = 0.15  # m


def on_the_ground(found: ImageBoxes, info: CameraInfo, mounting: Placement) -> Boxes:
    """Boxes in base_link. `mounting` is that of the optical frame: z forward, x right, y down."""
    elevation = float(mounting.translation[2])
    if elevation < MIN_HEIGHT or mounting.rotation[2, 1] > -0.5:
        raise Rejected(
            "mounting unusable",
            f"2D boxes need '{found.frame}' to be an optical frame (z forward, y down) above the ground.",
        )
    feet = np.c_[found.centre[:, 0], found.centre[:, 1] + found.size[:, 1] / 2, np.ones(len(found.centre))]
    rays = feet @ np.linalg.inv(info.projection).T @ mounting.rotation.T
    reach = np.maximum(norm(rays), 1e-6)
    usual = kinds.SIZE[np.where(found.kind < len(Kind), found.kind, 0)]

    # The foot gives range well nearby; far off, where a little pitch moves it by metres, the box's height does.
    by_foot = elevation * reach / np.maximum(-rays[:, 2], 1e-3)
    by_height = usual[:, 2] * info.projection[1, 1] / np.maximum(found.size[:, 1], 1) * reach
    known = found.kind != Kind.UNKNOWN
    rough = np.where(known, by_height, by_foot)
    foot_weight = (rays[:, 2] < -1e-3) / (PITCH_NOISE * rough**2 / elevation + SIDE_NOISE) ** 2
    height_weight = known / (HEIGHT_SPREAD * rough + SIDE_NOISE) ** 2
    weight = np.maximum(foot_weight + height_weight, 1e-12)
    distance = (foot_weight * by_foot + height_weight * by_height) / weight

    # The box stands on the object's near edge, and its centre is behind that.
    sight = rays[:, :2] / reach[:, None]
    depth = (np.abs(sight) * usual[:, :2]).sum(1) / 2
    position = np.c_[mounting.translation[:2] + sight * (distance + depth)[:, None], usual[:, 2] / 2]
    covariance = np.zeros((len(sight), 3, 3))
    covariance[:, :2, :2] = sight[:, :, None] * sight[:, None] / weight[:, None, None] + SIDE_NOISE**2 * np.eye(2)
    boxes = replace(Boxes.at(position), position_covariance=covariance, kind=found.kind, score=found.score)
    return boxes.take(~(foot_weight + height_weight == 0))
