"""The tree of commands. Each is a module of `mtp_cli.commands`, with a function `run` or its own `app`."""

import keyword
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from mtp_cli.console import echo
from mtp_core.base.version import __version__

TASKS = {
    "Measure a product": ("score", "notes", "judge", "review", "qoe", "measure", "qa"),
    "Test it on audio and data sets": ("synth", "stress", "run", "dataset", "adversarial"),
    "Show and compare results": ("html", "compare", "history"),
    "Prove claims, and check a proof": ("init", "fill", "report", "verify"),
    "Convert and check files": ("import", "validate", "schema"),
    "Tune a judge or a checker": ("prompts", "calibrate"),
}
COMMANDS = tuple(name for names in TASKS.values() for name in names)


class _CommandList(TyperGroup):
    """Lists the commands by task, each with the whole first paragraph of its help. typer cuts that to one line."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        tasks = TASKS if ctx.parent is None else {"Commands": tuple(self.commands)}
        width = max(map(len, self.commands))
        for task, names in tasks.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), self._summary(name)) for name in names])

    def _summary(self, name: str) -> str:
        return (self.commands[name].help or "").partition("\n\n")[0]


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The program with these commands. Only their modules are imported."""
    app = typer.Typer(
        name="mtp",
        cls=_CommandList,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"mtp_cli.commands.{name}_" if keyword.iskeyword(name) else f"mtp_cli.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, cls=_CommandList)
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
