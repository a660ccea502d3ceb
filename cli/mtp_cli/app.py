"""The entry point, and the one place where an exception becomes an exit code.

Nothing else is imported until `main` runs, so that Ctrl-C during start-up is as quiet as it is later.
"""

import atexit
import gc
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest of this module.
if TYPE_CHECKING:
    import typer

    app: typer.Typer

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _tune_process()
    try:
        from mtp_core.base.options import naming_flags

        with naming_flags():
            _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _tune_process() -> None:
    """Settings that are only ours to make when the process is the command."""
    # The imports make about 200,000 objects. Scanning them would take a quarter of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] == ["score"]:
        # numpy's idle threads spin. Other commands need them, or start programs that would inherit this.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _run(arguments: list[str]) -> None:
    from mtp_cli import console
    from mtp_cli.command_tree import COMMANDS, build_app
    from mtp_core.base.errors import DataError, MtpError

    # Help, completion and a mistyped command need them all.
    named = [name for name in COMMANDS if [name] == arguments[:1]]
    try:
        console.prepare_streams()
        build_app(named or COMMANDS)(arguments, prog_name="mtp")
    except (MtpError, OSError) as error:
        console.note_failure(error)
        sys.exit(console.FAILED if isinstance(error, DataError) else console.CANNOT_RUN)
    except SystemExit as exit_:
        # typer prints the help itself, and exits with 1 if its reader has left.
        if isinstance(exit_.__context__, BrokenPipeError):
            sys.exit(0)
        raise


def __getattr__(name: str) -> object:
    """`app` has every command, and is built on first use."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mtp_cli.command_tree import build_app

    globals()["app"] = build_app()
    return globals()["app"]
