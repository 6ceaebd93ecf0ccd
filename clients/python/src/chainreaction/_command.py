"""The `chain-reaction` command of the wheel."""

import os
import signal
import sys

from chainreaction._native import run_command_line


def main() -> None:
    # Python's handler would hold a Ctrl-C back until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command_line([os.path.abspath(sys.argv[0]), *sys.argv[1:]]))
