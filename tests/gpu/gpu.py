"""Says whether this machine can run a kernel."""

import ctypes
import sys

SKIPPED = 77


def present():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    return (
        driver.cuInit(0) == 0
        and driver.cuDeviceGetCount(ctypes.byref(count)) == 0
        and count.value > 0
    )


def require():
    if not present():
        print("skipped: no GPU")
        sys.exit(SKIPPED)
