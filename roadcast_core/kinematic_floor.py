"""Risk from kinematics alone. No learned level sits below it, and it stands in when the risk stage gives no answer."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.predictions import CutIns, Level, PedestrianRisks, Risks, SceneRisk, Trajectories
from roadcast_core.radar_echoes import echo_ceiling
from roadcast_core.scene import Scene
from roadcast_core.swept_path import NEVER, ROLLING_SPEED, STANDING_SPEED, TINY, Approach, approach
from roadcast_core.timebase import NO_TIME, PATH_TIMES

MAX_NAMED = 5  # road users in `SceneRisk.object_ids`
MIN_EXISTENCE = 0.6  # a sure detection's second sighting passes it
SURE_EXISTENCE = 0.75  # and its third this, which a detector's weak false boxes seldom reach
DELAY = 0.3  # s from a level to the brakes biting

# Each pair is (MEDIUM, HIGH).
DECELERATION = (3.0, 5.0)  # m/s^2 needed to stay behind something in our path
COLLISION_TIME = (2.0, 1.0)  # s
HEAD_ON_TIME = (2.5, 1.5)  # s, for what crosses or comes towards us, where our braking is not enough
PERSON_TIME = (4.0, 2.5)  # s

ENTERING_TIME = 2.0  # s; sideways motion is not trusted for longer
ONCOMING_SPEED = 2.0  # m/s
GRAZE = 0.4  # m of overlap that a vehicle needs, since widths and offsets are that uncertain
STEER_SLOPE = 0.15  # sideways over forward speed; a radar that shows more is following its echo, not the vehicle
TURNING = 0.1  # rad/s; in a sharper turn, echoes slide along kerbs and barriers
TURNING_FRAMES = 25
PERSON_MARGIN = 0.2  # m; passing a person closer counts as hitting them
STRIDING = 0.9  # m/s towards our path; a camera's noise makes people on the pavement seem to move a little slower
PERSON_NEAR = 1.0  # m from the ego's body, inside which a person is at least MEDIUM


def floor_risks(scene: Scene, cut_ins: CutIns, trajectories: Trajectories) -> Risks:
    """Takes what `combine` returns."""
    levels, times = floor_levels(scene, cut_ins, trajectories)
    level = Level(levels.max(initial=0))
    named = drivers(scene, level, levels, times)
    return Risks(SceneRisk(level, np.eye(len(Level), dtype=np.float32)[level], named), rated(scene, levels, times))


def floor_levels(scene: Scene, cut_ins: CutIns, trajectories: Trajectories) -> tuple[Ints, Floats]:
    """Each road user's level and time to collision, which is NEVER off a collision course."""
    near, person = approach(scene), scene.users.is_vulnerable
    turning = bool(np.abs(scene.ego.yaw_rates[-TURNING_FRAMES:]).max() > TURNING)
    enters, leaves = _in_path(scene, near, 0 if turning else STEER_SLOPE)
    for row in np.flatnonzero(cut_ins.warning):
        _, lateral = near.path.locate(trajectories.paths.points[row, 0])
        inside = np.abs(lateral) < near.reach[row] - GRAZE
        if inside.any():
            enters[row], leaves[row] = min(enters[row], PATH_TIMES[inside.argmax()]), NEVER

    ceiling = belief_ceiling(scene)
    doubted = near.unconfirmed | (near.radar_only & (near.speed < (ROLLING_SPEED if turning else -ONCOMING_SPEED)))
    if len(rows := np.flatnonzero(doubted)):
        ceiling[rows] = np.minimum(ceiling[rows], echo_ceiling(scene, rows) * (enters[rows] == 0))
    # On a bend that we have not reached, traffic in its own lane seems to head for us.
    approaching = ~person & (enters > 0) & (-near.speed > np.maximum(np.abs(near.lateral_speed), ONCOMING_SPEED))
    ceiling[approaching & (ceiling == Level.HIGH)] = Level.MEDIUM

    times = np.maximum(enters, near.arrival)
    # Braking is no answer to what comes from behind, so that raises no level.
    collides = (times < np.minimum(leaves, near.departure)) & (near.gap > -near.passing / 2) & (ceiling > Level.LOW)
    times = np.where(collides, np.minimum(times, NEVER), NEVER)
    head_on = (near.speed < -ONCOMING_SPEED) | (np.abs(near.lateral_speed) > np.abs(near.speed) + ONCOMING_SPEED)
    in_the_way = (times < NEVER) & (near.gap > 0) & (enters < ENTERING_TIME) & ~head_on
    needed = np.where(in_the_way, near.required_deceleration(DELAY), 0)
    levels = np.zeros(len(times), np.uint8)
    for step in range(2):
        limit = np.where(person, PERSON_TIME[step], np.where(head_on, HEAD_ON_TIME[step], COLLISION_TIME[step]))
        levels += (times < limit) | (needed > DECELERATION[step])

    beside = np.maximum(np.maximum(near.gap, -near.gap - near.passing), np.abs(near.lateral) - near.reach)
    return np.minimum(np.maximum(levels, person & (beside < PERSON_NEAR)), ceiling), times


def belief_ceiling(scene: Scene) -> Ints:
    """The highest level that each road user may have, by how sure we are of it and whether it can be run into."""
    near, users = approach(scene), scene.users
    sure = (users.existence >= SURE_EXISTENCE) | near.radar_only
    dawdling = near.lateral_speed * np.sign(-near.lateral) < np.maximum(STRIDING, 2 * near.lateral_speed_sigma)
    sure &= ~(users.is_vulnerable & dawdling & (np.abs(near.lateral) - near.reach > PERSON_NEAR))
    if near.path.speed < STANDING_SPEED:
        sure &= ~users.is_vulnerable & (np.abs(near.speed) + np.abs(near.lateral_speed) >= ONCOMING_SPEED)
    ceiling: Ints = (near.solid & (users.existence >= MIN_EXISTENCE)) * (sure + np.uint8(1))
    return ceiling


def drivers(scene: Scene, level: Level, levels: Ints, rank: Floats) -> Ints:
    """The ids behind a scene's level: by their own level, then by ascending `rank`."""
    if level == Level.LOW:
        return scene.users.id[:0]
    order = np.lexsort((rank, -levels.astype(int)))[:MAX_NAMED]
    named: Ints = scene.users.id[order[levels[order] > Level.LOW]]
    return named


def rated(scene: Scene, levels: Ints, times: Floats) -> PedestrianRisks:
    """Keeps the levels and times of pedestrians and cyclists."""
    person = scene.users.is_vulnerable
    published = np.where(person & (times <= PATH_TIMES[-1] * 2), times, NO_TIME).astype(np.float32)
    return PedestrianRisks(person, (levels * person).astype(np.uint8), published)


def _in_path(scene: Scene, near: Approach, radar_slope: float) -> tuple[Floats, Floats]:
    """When each road user enters and leaves the swept path at its present sideways speed."""
    person = scene.users.is_vulnerable
    reach = near.reach + np.where(person, PERSON_MARGIN, -GRAZE)
    # Only the part of a sideways speed that stands out from the tracker's noise can bring someone into our path.
    speed = np.abs(near.lateral_speed)
    drift = speed - near.lateral_speed_sigma
    drift = np.where(near.radar_only, np.minimum(drift, radar_slope * near.speed), drift)
    towards = np.where(near.lateral_speed < 0, near.lateral, -near.lateral)
    drift = np.maximum(drift, TINY)
    return np.maximum((towards - reach) / drift, 0), (towards + reach) / np.where(person, speed + TINY, drift)
