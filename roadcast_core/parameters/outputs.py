"""Parameters of what is published."""

from roadcast_core.parameters.fields import Group, setting


class OutputParameters(Group):
    markers: bool = setting(False, "Write markers in replay even without localisation.")
