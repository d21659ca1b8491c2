"""Makes the process's streams and signals safe, whatever started it."""

import os
import signal
import sys
from typing import Any

# A terminal would obey these, and they would break a table.
_ESCAPES = {
    code: chr(code).encode("unicode_escape").decode()
    for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029)
}

was_interrupted = False


def escaped(text: str) -> str:
    if text.isprintable():
        return text
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def say(message: object) -> None:
    """A message may quote the input."""
    print(f"morph: {escaped(str(message))}", file=sys.stderr)


def take_over() -> None:
    """Only for a process that is all ours."""
    # A closed stream's number would go to the next file that is opened.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
        name = ("stdin", "stdout", "stderr")[number]
        setattr(sys, name, os.fdopen(number, "w" if number else "r", closefd=False))
    os.close(number)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _stop)


def _stop(number: int, _: Any) -> None:
    """As an exception, so that partial files are removed."""
    global was_interrupted
    if number != signal.SIGINT:
        sys.exit(128 + number)
    was_interrupted = True
    raise KeyboardInterrupt
