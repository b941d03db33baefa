"""The `nmr` command, as the wheel installs it."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would put Ctrl-C off until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Candle would otherwise start a spinning thread pool beside the program's own.
    os.environ.update(RAYON_NUM_THREADS="1", CANDLE_NUM_THREADS="1")
    return _native.main(sys.argv)
