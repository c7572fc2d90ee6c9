"""The `vrdjax` command. A sub-command imports the library only when it runs."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from vrdjax import __version__
from vrdjax.commands import demo, evaluate, export, options, predict, prepare, report, track, train
from vrdjax.errors import InputError

COMMANDS = (predict, report, track, prepare, train, export, evaluate, demo)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("vrdjax", description="Find relations in video.")
    parser.add_argument("--version", action="version", version=f"vrdjax {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.register("action", None, options.Once)
        module.add_arguments(command)
        command.set_defaults(module=module)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # JAX's import and a long table make millions of objects that are not garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = make_parser()
    arguments, rest = parser.parse_known_args(argv)
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    module = given.pop("module")
    if rest and module not in (train, predict):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        module.run(given | ({"settings": options.overrides(rest)} if rest else {}))
    except InputError as error:
        return _fail(str(error))
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print(f"vrdjax: error: {message}", file=sys.stderr)
    return 2
