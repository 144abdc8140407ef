"""What a vehicle can do, imposed on whatever a model says."""

from dataclasses import replace

import numpy as np

from trajectory_prediction.vehicles.profiles import LANE_CHANGE, PULL_OUT, Profiles
from trajectory_prediction.vehicles.routes import Routes

MAX_SLOPE = 0.6  # m sideways for each m along the route
SETTLED_OFFSET = 1.0  # m; a lane change ends at least this near the new lane's centre


def made_drivable(profiles: Profiles, routes: Routes) -> Profiles:
    """No reversing, no sliding sideways, and lane changes that do change lane, from a standstill too."""
    changing = (routes.change != 0)[..., None, None]
    along = np.maximum.accumulate(np.maximum(profiles.along, changing * PULL_OUT.astype(np.float32)), axis=-1)
    end = profiles.offset[..., -1:]
    short = changing * (end - np.clip(end, -SETTLED_OFFSET, SETTLED_OFFSET))
    start = routes.offset.astype(np.float32)[..., None, None]
    reach = MAX_SLOPE * along
    sideways = np.minimum(np.maximum(profiles.offset - short * LANE_CHANGE.astype(np.float32) - start, -reach), reach)
    return replace(profiles, along=along, offset=start + sideways)
