"""The `superfarmer` command: its exit codes, and how an answer or an error is printed."""

import gc
import io
import json
import math
import os
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import superfarmer_math as sf
from superfarmer_math.cli.arguments import parser
from superfarmer_math.support.display import printable

__all__ = ["main", "run"]

_NO_RESULT, _BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    try:
        options = parser().parse_args(arguments)
        from superfarmer_math.cli import commands  # After parsing, so that --help needs no numpy.

        if options.command == "play":  # It talks as it goes, and has no answer to print.
            from superfarmer_math.cli.play import play

            play(options)
            return 0
        text, facts = getattr(commands, options.command)(options)
    except sf.SuperfarmerError as error:
        if isinstance(error, sf.StrategyError) and error.__cause__:
            sys.stderr.write(printable("".join(_users_frames(error.__cause__)), lines=True))
        print("superfarmer: error:", *str(error).split(), file=sys.stderr)
        return _BAD_INPUT if isinstance(error, sf.BadInput) else _NO_RESULT
    except MemoryError:
        print("superfarmer: error: Out of memory. Use fewer animals.", file=sys.stderr)
        return _NO_RESULT
    if options.json:
        text = json.dumps(_plain(facts), indent=2, allow_nan=False)
    print(printable(text, lines=True), flush=True)
    return 0


def run() -> NoReturn:
    """`main` as a whole process."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be in any script.
    gc.set_threshold(200_000)  # Loading numba and scipy makes many objects, and little garbage.
    try:
        status = main()
        gc.freeze()  # Or the exit takes a third of a second to search numba's objects.
        sys.exit(status)
    except KeyboardInterrupt:
        print("superfarmer: interrupted", file=sys.stderr, flush=True)
        os._exit(_INTERRUPTED)  # A normal exit would wait for a thread that is still compiling.
    except BrokenPipeError:
        os._exit(_PIPE_CLOSED)
    except OSError as error:
        print(f"superfarmer: error: {printable(str(error))}", file=sys.stderr, flush=True)
        os._exit(_NO_RESULT)  # A normal exit would try the failed output again.


def _users_frames(error: BaseException) -> list[str]:
    """Where a strategy raised, without the library's own part of the traceback."""
    package = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    return traceback.format_list([f for f in frames if package not in Path(f.filename).parents])


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, with null for what is not finite."""
    if isinstance(value, sf.Herd):
        return value.held()
    if isinstance(value, sf.Exchange):
        steps = {"steps": value.steps} if hasattr(value, "steps") else {}  # Those of a net.
        value = {"give": value.give, "get": value.get, **steps}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
