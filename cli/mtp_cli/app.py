"""The command tree, and the one place where an exception becomes an exit code."""

import sys
from typing import Annotated

import typer

from mtp_cli.commands import (
    adversarial,
    calibrate,
    compare,
    dataset,
    fill,
    history,
    html,
    import_,
    init,
    judge,
    measure,
    notes,
    prompts,
    qa,
    qoe,
    report,
    run,
    schema,
    score,
    stress,
    synth,
    validate,
    verify,
)
from mtp_cli.console import CANNOT_RUN, FAILED, describe_failure, echo, note
from mtp_core.base.errors import DataError, MtpError
from mtp_core.base.flags import naming_flags
from mtp_core.base.version import __version__

app = typer.Typer(
    name="mtp",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("validate")(validate.run)
app.command("report")(report.run)
app.command("verify")(verify.run)
app.command("init")(init.run)
app.command("fill")(fill.run)
app.command("html")(html.run)
app.command("compare")(compare.run)
app.command("history")(history.run)
app.command("schema")(schema.run)
app.command("import")(import_.run)
app.command("score")(score.run)
app.command("synth")(synth.run)
app.command("stress")(stress.run)
app.command("run")(run.run)
app.command("judge")(judge.run)
app.command("prompts")(prompts.run)
app.command("notes")(notes.run)
app.command("calibrate")(calibrate.run)
app.add_typer(dataset.app, name="dataset")
app.command("qoe")(qoe.run)
app.add_typer(measure.app, name="measure")
app.command("qa")(qa.run)
app.add_typer(adversarial.app, name="adversarial")


def _show_version(wanted: bool) -> None:
    if wanted:
        echo(f"mtp {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tell whether the claims about a meeting product are true.

    Exit codes: 0 fine; 1 the data is invalid or a gate failed; 2 the command could not run.
    """


def main(arguments: list[str] | None = None) -> None:
    with naming_flags():
        try:
            app(arguments, prog_name="mtp")
        except (MtpError, OSError) as error:
            note(describe_failure(error), "red")
            sys.exit(FAILED if isinstance(error, DataError) else CANNOT_RUN)
