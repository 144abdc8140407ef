"""Parameters that only the live nodes use."""

from roadcast_core.parameters.fields import Group, number


class LiveParameters(Group):
    stage_deadline: float = number(0.06, "s", 0.005, 10, "How long a node waits for an earlier stage's answer.")
