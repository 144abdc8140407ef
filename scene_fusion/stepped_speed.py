"""Fills in a speed signal that updates only a few times a second, from the IMU.

Such a staircase lags hard braking by metres a second, and every step would show as a jolt of all that the radar sees.
A signal that moves smoothly is passed through untouched.
"""

from roadcast_core.timebase import SECOND

STEP = 250_000_000  # ns for which a moving vehicle's speed must stand exactly still to count as a step
DISTRUST = 4 * SECOND  # after the last step
PULL_TIME = 1.0  # s in which the estimate returns to the signal
BIAS_TIME = 8.0  # s in which the accelerometer's bias and the road's slope are learned
MAX_BIAS = 1.5  # m/s^2
STOPPED = 0.5  # m/s below which a signal of zero is believed


class SteppedSpeed:
    def __init__(self) -> None:
        self._stamp = self._changed = 0
        self._stepped: int | None = None
        self._signal = self._speed = self._bias = 0.0

    def estimate(self, stamp: int, signal: float, acceleration: tuple[float, float] | None) -> float:
        if signal != self._signal:
            self._changed = stamp
        elif signal and stamp - self._changed >= STEP:
            self._stepped = stamp
        dt, self._stamp, self._signal = (stamp - self._stamp) / SECOND, stamp, signal
        trusted = self._stepped is None or stamp - self._stepped > DISTRUST
        if trusted or acceleration is None or dt > PULL_TIME or (not signal and abs(self._speed) < STOPPED):
            self._speed = signal
            return signal
        error = signal - self._speed
        self._bias = min(max(self._bias - error * dt / (PULL_TIME * BIAS_TIME), -MAX_BIAS), MAX_BIAS)
        speed = self._speed + (acceleration[0] - self._bias + error / PULL_TIME) * dt
        self._speed = 0.0 if speed * self._speed < 0 else speed  # braking ends at a standstill
        return self._speed
