"""Fuzzing a program in any language: replay its saved failures, search for a new one, shrink it and save it."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Unpack

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, write_atomically
from mtp_core.base.locking import scratch_folder
from mtp_core.base.version import __version__
from mtp_core.base.wording import check_choice, printable
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import FUZZ
from mtp_core.runner.command import OUTPUT, CommandLine
from mtp_core.runner.isolation import private_log, run_apart
from mtp_core.runner.jobs import Job, SystemFailed, check_timeout, last_words
from mtp_core.strategies.targets import TARGETS, Case, Target
from mtp_models.dicts.fuzz_result import FuzzFailure, FuzzFault, FuzzResult, FuzzSearch

INPUT = "{input}"

_ANSWER = ".answer"
# Above these, a shell reports that a program could not start or was killed.
_REFUSAL_CODES = range(1, 126)
_SHARE_OF_VALID = 2 / 3
_SHARE_BEFORE_SHRINKING = 2 / 3


def fuzz_system(
    target: str,
    system: str,
    *,
    seed: int = 0,
    examples: int = 300,
    budget_s: float = 120,
    timeout_s: float = 10,
    failures: PathLike = "fuzz-failures",
    valid_only: bool = False,
    refusal_code: int | None = None,
    on_failure: Callable[[Path, str], None] | None = None,
    **gates: Unpack[GateOptions],
) -> FuzzResult:
    """Run a command on drawn inputs. A crash, a hang, a wrong answer and an accepted bad input each fail.

    Args:
        target: A format of `transcript_files`, a contract of `documents`, or `alignment`.
        system: The command, with `{input}` for the input's path. It prints its answer as JSON.
        seed: 0 or more. The same seed gives the same inputs.
        examples: The most valid inputs to try. Half as many bad inputs follow.
        budget_s: The time for searching and shrinking. A run that has begun may end after it.
        timeout_s: A run that takes longer is a hang.
        failures: The folder in which a failing input is saved, and from which all are replayed first.
        valid_only: Give no bad inputs.
        refusal_code: The one exit code that refuses a bad input. By default, any from 1 to 125.
        on_failure: Is called with each failing input's path and the last line of the program's stderr.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    check_choice("target", target, TARGETS)
    check_timeout(timeout_s)
    if seed < 0 or examples < 1 or not 0 < budget_s < math.inf:
        raise UsageError("the seed must be 0 or more, the examples 1 or more, and the budget above 0 seconds")
    if refusal_code is not None and refusal_code not in _REFUSAL_CODES:
        raise UsageError(f"the refusal code must be from 1 to 125, not {refusal_code}")
    gating, command = prepare_gates(FUZZ, **gates), CommandLine.parse(system)
    if not command.has(INPUT) or command.has(OUTPUT):
        raise UsageError(f"the command must have `{INPUT}`, which becomes the input's path, and print its answer")

    chosen, folder, started = TARGETS[target], Path(failures, target), time.monotonic()
    plans = [(True, chosen.valid_cases, examples, budget_s)]
    if chosen.bad_cases is not None and not valid_only:
        plans = [(True, chosen.valid_cases, examples, budget_s * _SHARE_OF_VALID)]
        plans.append((False, chosen.bad_cases, math.ceil(examples / 2), budget_s))
    searches = []
    for valid, cases, most, ends_after_s in plans:
        search = _Search(_Program(command, chosen, valid, timeout_s, refusal_code), started + ends_after_s)
        searches.append(search.run(cases, seed, most, folder, on_failure))
    result: FuzzResult = {
        "kind": "mtp.fuzz_result.v1",
        "mtp_version": __version__,
        "passed": not any(search["failure"] for search in searches),
        "target": target,
        "seed": seed,
        "searches": searches,
    }
    return gating.apply(result)


class _Failure(NamedTuple):
    case: Case
    fault: FuzzFault
    message: str
    last_words: str


@dataclass(frozen=True)
class _Program:
    command: CommandLine
    target: Target
    gets_valid_inputs: bool
    timeout_s: float
    refusal_code: int | None

    def failure_on(self, case: Case) -> _Failure | None:
        with scratch_folder() as folder, private_log(folder) as log:
            file = folder / f"input{self.target.suffix}"
            file.write_bytes(case.data)
            job = Job(item_id=file.name, folder=folder / "kept", log=log, timeout_s=self.timeout_s, stop=None)
            try:
                outcome = run_apart(
                    lambda job, copy: self.command.run(job, INPUT, copy), file, job, self.command.arguments
                )
            except SystemFailed as stop:
                verdict = self._judge_stop(stop, case)
            else:
                verdict = self._judge_answer(outcome.output.read_bytes(), case)
            return _Failure(case, *verdict, last_words(log)) if verdict else None

    def _judge_stop(self, stop: SystemFailed, case: Case) -> tuple[FuzzFault, str] | None:
        cause, _, message = str(stop).partition(": ")
        if cause == "timeout":
            return "hang", message
        if self.gets_valid_inputs:
            return "crash", f"{message} on a valid input"
        if stop.exit_code in ([self.refusal_code] if self.refusal_code else _REFUSAL_CODES):
            return None
        return "crash", f"{message} on an input that it must refuse, as {case.answer}"

    def _judge_answer(self, printed: bytes, case: Case) -> tuple[FuzzFault, str] | None:
        if not self.gets_valid_inputs:
            return "accepted bad input", f"it exited with 0, though {case.answer}"
        try:
            difference = self.target.difference(json.loads(printed), case.answer)
        except (ValueError, RecursionError):
            difference = f"it printed {'something else' if printed.strip() else 'nothing'}, and must print only JSON"
        return ("wrong answer", difference) if difference else None


class _Stop(BaseException):
    """Leaves Hypothesis, which would take an Exception for a failure and shrink it."""


class _Search:
    def __init__(self, program: _Program, deadline: float) -> None:
        self._program = program
        self._deadline = deadline
        self._last_new_input_at = deadline - (deadline - time.monotonic()) * (1 - _SHARE_BEFORE_SHRINKING)
        self._has_failed: dict[bytes, bool] = {}
        self._failures: list[_Failure] = []
        self._tried = 0
        self._slowest_s = 0.0
        self._is_out_of_time = False

    def run(
        self,
        cases: st.SearchStrategy[Case],
        seed: int,
        most: int,
        folder: Path,
        on_failure: Callable[[Path, str], None] | None,
    ) -> FuzzSearch:
        valid, suffix = self._program.gets_valid_inputs, self._program.target.suffix
        prefix = "valid" if valid else "bad"
        # Saved inputs are always run, whatever the budget: a known failure must not pass for lack of time.
        file = next((file for file in sorted(folder.glob(f"{prefix}-*{suffix}")) if self._fails(_load(file))), None)
        is_replayed = file is not None
        if not is_replayed:
            self._explore(cases, seed, most)
        failure: FuzzFailure | None = None
        if self._failures:
            found = self._smallest()
            if file is None:
                file = folder / f"{prefix}-{hashlib.sha256(found.case.data).hexdigest()[:8]}{suffix}"
                _save(file, found.case)
            failure = {
                "fault": found.fault,
                "message": found.message,
                "saved_as": f"{folder.name}/{file.name}",
                "bytes": len(found.case.data),
                "replayed": is_replayed,
            }
            if on_failure:
                on_failure(file, found.last_words)
        return {"valid": valid, "tried": self._tried, "out_of_time": self._is_out_of_time, "failure": failure}

    def _explore(self, cases: st.SearchStrategy[Case], seed: int, most: int) -> None:
        errors: list[Exception] = []

        # Hypothesis repeats inputs, and a repeat is neither run nor counted.
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=most * 5,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            suppress_health_check=list(hypothesis.HealthCheck),
            report_multiple_bugs=False,
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.seed(seed)
        @hypothesis.given(cases.map(_Unprinted))
        def program_is_right(drawn: _Unprinted) -> None:
            if self._is_over(replayed + most):
                raise _Stop
            try:
                has_failed = self._fails(drawn.case)
            except Exception as error:
                errors.append(error)
                raise _Stop from None
            if has_failed:
                raise _Found

        replayed = self._tried
        with _no_cache_in_the_working_folder(), suppress(_Stop, _Found):
            program_is_right()
        if errors:
            raise errors[0]

    def _is_over(self, most: int) -> bool:
        if not self._failures and self._tried >= most:
            return True
        end = self._deadline if self._failures else self._last_new_input_at
        self._is_out_of_time = self._tried > 0 and time.monotonic() > end
        return self._is_out_of_time

    def _fails(self, case: Case) -> bool:
        """Once an input has failed, only a smaller one that fails in the same way counts."""
        if case.data not in self._has_failed:
            failure = self._first_failure(case) if not self._failures else self._smaller_failure(case)
            self._has_failed[case.data] = failure is not None
            self._failures += filter(None, [failure])
        return self._has_failed[case.data]

    def _first_failure(self, case: Case) -> _Failure | None:
        self._tried += 1
        started = time.monotonic()
        failure = self._program.failure_on(case)
        if failure is None:
            self._slowest_s = max(self._slowest_s, time.monotonic() - started)
        return failure

    def _smaller_failure(self, case: Case) -> _Failure | None:
        smallest, program = self._failures[-1], self._program
        if len(case.data) >= len(smallest.case.data):
            return None
        if smallest.fault == "hang" and self._slowest_s:
            program = replace(program, timeout_s=min(program.timeout_s, 4 * self._slowest_s))
        failure = program.failure_on(case)
        return failure if failure and failure.fault == smallest.fault else None

    def _smallest(self) -> _Failure:
        """A hang is shrunk with a short timeout, so the outcome must then hang for the whole of it."""
        first, smallest = self._failures[0], self._failures[-1]
        if smallest.fault == "hang" and smallest is not first:
            return self._program.failure_on(smallest.case) or first
        return smallest


class _Found(Exception):
    pass


@dataclass(repr=False)
class _Unprinted:
    """Hypothesis prints a failing example, and warns if it is long."""

    case: Case

    def _repr_pretty_(self, *_: object) -> None:
        pass


@contextmanager
def _no_cache_in_the_working_folder() -> Iterator[None]:
    with scratch_folder() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _save(file: Path, case: Case) -> None:
    # The answer goes first, so that no input is ever without one.
    write_atomically(file.with_suffix(_ANSWER), json.dumps(case.answer, indent=2, ensure_ascii=False) + "\n")
    write_atomically(file, case.data)


def _load(file: Path) -> Case:
    answer = file.with_suffix(_ANSWER)
    try:
        return Case(file.read_bytes(), json.loads(answer.read_bytes()))
    except (FileNotFoundError, ValueError, RecursionError):
        problem = f"{printable(str(answer))} is missing or is not JSON"
        raise UsageError(f"{problem}; restore it, or remove {printable(file.name)} too") from None
