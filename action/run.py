"""The Action's second script: run mtp, and compare its result with an earlier one. No shell reads the inputs."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from itertools import takewhile
from pathlib import Path

CANNOT_RUN = 2
# -P keeps the repository under test off the import path.
MTP = [sys.executable, "-P", "-m", "mtp_cli"]


def main() -> int:
    try:
        arguments = shlex.split(os.environ["MTP_ARGUMENTS"].replace("\\\n", " "))
    except ValueError:
        return _refuse("`arguments` has a quote that is not closed, or ends with a backslash")
    result, previous = os.environ["MTP_RESULT"], os.environ["MTP_PREVIOUS"]
    if not arguments:
        return _refuse("`arguments` is empty; give what follows `mtp`, such as `validate manifest.json`")
    if previous and not result:
        return _refuse("`previous` needs `result`, the file or folder that the command writes")
    if previous and Path(previous).resolve() == Path(result).resolve():
        return _refuse("`previous` and `result` are one path, so the command would overwrite the earlier result")
    arguments = _with_annotations(arguments)

    started = _modified(result)
    code = subprocess.run([*MTP, *arguments]).returncode
    if previous and code in (0, 1):
        if not os.path.exists(previous):
            print("::notice::there is no earlier result, so nothing is compared")
        elif _modified(result) == started:
            # After invalid data, a result that is left over from before would pass for this run's.
            print("::error::the command did not write `result`, so nothing is compared")
            code = code or CANNOT_RUN
        elif not _compare(previous, result):
            code = code or CANNOT_RUN
    return code


def _with_annotations(arguments: list[str]) -> list[str]:
    """With `--format github`, if the command has that format and is not given another."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flags = {argument.partition("=")[0] for argument in arguments[:end]}
    if flags & {"--format", "--dry-run"}:
        return arguments
    command = takewhile(str.isalpha, arguments[:2])
    usage = subprocess.run([*MTP, *command, "--help"], capture_output=True).stdout
    if not re.search(rb"--format \S*github", usage):
        return arguments
    return [*arguments[:end], "--format", "github", *arguments[end:]]


def _compare(previous: str, result: str) -> bool:
    comment = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]), "comment.md")
    subprocess.run([*MTP, "compare", "--output", str(comment), "--", previous, result], stdout=subprocess.DEVNULL)
    if not comment.exists():
        print("::error::the two results cannot be compared")
        return False
    _append("GITHUB_STEP_SUMMARY", comment.read_text(encoding="utf-8"))
    _append("GITHUB_OUTPUT", f"comment={comment}\n")
    return True


def _modified(result: str) -> list[tuple[Path, int, int]]:
    """Differs once the result is written again. mtp replaces a file, so its inode changes too."""
    files = [Path(result), *sorted(Path(result).glob("*.json"))]
    return [(file, file.stat().st_mtime_ns, file.stat().st_ino) for file in files if file.is_file()]


def _refuse(message: str) -> int:
    print(f"::error::{message}")
    return CANNOT_RUN


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    exit_code = main()
    _append("GITHUB_OUTPUT", f"exit-code={exit_code}\n")
    sys.exit(exit_code)
