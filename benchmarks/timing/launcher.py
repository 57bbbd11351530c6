"""Runs a command, and prints the CPU seconds, wall seconds and peak megabytes that it took.

A new process inherits the peak memory of the one that started it, so this small one stands in between.
"""

import os
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    with subprocess.Popen(sys.argv[1:], stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, megabytes)
    sys.exit(bool(status))
