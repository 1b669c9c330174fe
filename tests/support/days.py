"""For tests of what is counted by the day, which a midnight in their middle would fail."""

import time
from datetime import datetime

HOUR, DAY = 3600, 86400


def clear_of_midnight(host):
    """Leaves at least three hours of its day, by moving the clock if need be. The host must keep UTC."""
    now = datetime.fromisoformat(host.call("status")["now"]).timestamp()
    if (left := DAY - now % DAY) < 3 * HOUR:
        host.advance(left + 1)
    return host


def midday_zone():
    """A zone where it is about noon, for clocks that must stay with a page's or with each other."""
    return f"Etc/GMT{time.gmtime().tm_hour - 12:+}"
