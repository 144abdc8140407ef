"""The one exception that reaches users as a message."""


class RoadcastError(Exception):
    """Bad input, configuration or set-up. The text is a sentence that names the cause."""
