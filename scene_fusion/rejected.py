"""How fusion's parts refuse a measurement."""


class Rejected(Exception):
    """`reason` is the short name under which it is counted; `advice` the sentence that diagnostics show."""

    def __init__(self, reason: str, advice: str = "", count: int = 1) -> None:
        super().__init__(advice or reason)
        self.reason = reason
        self.advice = advice
        self.count = count


ABSURD = "not finite or absurd"
