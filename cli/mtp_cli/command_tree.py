"""The tree of commands. Each is a module of `mtp_cli.commands`, with a function `run` or its own `app`."""

import keyword
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from mtp_cli.console import echo
from mtp_core.base.version import __version__

COMMANDS = (
    *("validate", "report", "verify", "init", "fill", "html", "compare", "history", "schema", "import", "score"),
    *("synth", "stress", "run", "judge", "prompts", "notes", "calibrate", "dataset", "qoe", "measure", "qa"),
    "adversarial",
)


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The program with these commands. Only their modules are imported."""
    app = typer.Typer(
        name="mtp",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"mtp_cli.commands.{name}_" if keyword.iskeyword(name) else f"mtp_cli.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.run)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        echo(f"mtp {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tell whether the claims about a meeting product are true.

    Exit codes: 0 fine; 1 the data is invalid or a gate failed; 2 the command could not run.
    """
