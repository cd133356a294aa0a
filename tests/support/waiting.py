import time


def wait_for(condition, what="a condition", timeout=30):
    """Poll until `condition()` is truthy, and return that. The deadline only stops a hang."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result
