"""A live product as a system of a run, so that its folder, scoring and resuming are those of any run."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

from mtp_core.audio.live.connection import Ending, Product
from mtp_core.audio.live.log import LogWriter
from mtp_core.audio.live.machine import Machine
from mtp_core.audio.live.network import Network
from mtp_core.audio.live.programs import CommandProduct, FunctionProduct, Listener
from mtp_core.audio.live.session import Playing, Session
from mtp_core.audio.suite import item_id
from mtp_core.audio.systems.interface import System, Transcription, TranscriptionJob
from mtp_core.base.coroutines import run_to_end
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.measuring.live.log import LOG_NAME, write_final_transcript
from mtp_core.results.conditions import CLEAN
from mtp_core.runner.command import CommandLine
from mtp_core.runner.jobs import POLL_S, SystemFailed, digest_of
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript
from mtp_core.vendors.addresses import live_target
from mtp_models.dicts.audio_suite import SuiteItem


@dataclass(frozen=True)
class LiveSystem:
    """A product, for one item."""

    product: Product
    playing: Playing
    machine: Machine | None
    """Decides when the item starts, unless the user has said how many run at once."""

    @property
    def digest(self) -> str:
        return digest_of("live", self.product.digest, asdict(self.playing))

    @property
    def why_unmeasured(self) -> str:
        return self.product.why_unmeasured

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        session, log = Session(self.product, self.playing, job), job.folder / LOG_NAME
        with self.machine.turn(self.product, session, job.stop) if self.machine else nullcontext():
            ending = run_to_end(self._play(session, log, job))
        try:
            transcript = write_final_transcript(log, job.folder)
        except DataError as error:
            raise SystemFailed("unreadable output: its messages make no transcript", str(error)) from None
        return Transcription(output=transcript, cpu_seconds=ending.cpu_seconds, peak_memory_mb=ending.peak_memory_mb)

    async def _play(self, session: Session, log: Path, job: TranscriptionJob) -> Ending:
        with log.open("wb") as file:
            work = asyncio.create_task(session.play(LogWriter(file, self.product.secrets)))
            try:
                while not work.done():
                    if job.stop and job.stop.is_set():
                        raise SystemFailed("the run was interrupted")
                    await asyncio.wait([work], timeout=2 * POLL_S)
            finally:
                work.cancel()
                await asyncio.wait([work])
        return work.result()


def choose_product(given: str | Listener, *, language: str | None, needs_key: bool = True) -> Product:
    if callable(given):
        return FunctionProduct(given)
    if not isinstance(given, str):
        raise UsageError(f"a system is a string or a function, not {type(given).__name__}")
    if target := live_target(given, language, needs_key=needs_key):
        require_extra("audio", "websockets", "a live run")
        from mtp_core.audio.live.websocket import WebSocketProduct

        return WebSocketProduct(target)
    if given.startswith("whisper:"):
        raise UsageError(f"`whisper:` transcribes whole files, so it cannot be run with {option('live')}")
    if given.lower().startswith(("http://", "https://")):
        raise UsageError("a live product's address starts with `ws://` or `wss://`")
    return CommandProduct(CommandLine.parse(given))


def through_networks(
    items: Sequence[SuiteItem], networks: Sequence[Network]
) -> tuple[list[SuiteItem], dict[str, Network]]:
    """A copy of each item for each network, whose name joins the item's condition; and each copy's network."""
    copies = []
    network_of: dict[str, Network] = {}
    for network in networks:
        for item in items:
            copy = item.copy()
            if network.name != CLEAN:
                copy["id"] = item_id(item["id"].removesuffix(f"__{CLEAN}"), network.name)
                copy["condition"] = f"{item['condition']}+{network.name}".removeprefix(f"{CLEAN}+")
            if network.name != CLEAN and copy["id"] in network_of:
                raise UsageError(f"two items would be named {quote(copy['id'])}; rename one in the suite")
            copies.append(copy)
            network_of[copy["id"]] = network
    return copies, network_of


def live_systems(
    products: Mapping[str, Product],
    suite_folder: Path,
    items: Sequence[SuiteItem],
    networks: Mapping[str, Network],
    seconds: Mapping[str, float],
    seed: int,
    encoding: str | None,
    *,
    waits_for_room: bool,
) -> dict[tuple[str, str], System]:
    """By the product's name and the item's id."""
    machine = Machine() if waits_for_room else None
    systems: dict[tuple[str, str], System] = {}
    for item in items:
        network, audio_seconds, trouble_at_s = networks[item["id"]], seconds[item["id"]], 0.0
        if network.stall_s or network.resets:
            reference = read_transcript(suite_folder / item["reference"], encoding=encoding)
            trouble_at_s = _middle_of_speech(reference, audio_seconds)
        playing = Playing(
            audio_sha256=item["sha256"],
            audio_seconds=audio_seconds,
            network=network,
            trouble_at_s=trouble_at_s,
            seed=seed,
        )
        systems |= {(name, item["id"]): LiveSystem(product, playing, machine) for name, product in products.items()}
    return systems


def _middle_of_speech(reference: Transcript, audio_seconds: float) -> float:
    """When a stall or a reset comes: amid the turn that is nearest the middle, since in a pause it would do no harm."""
    timed = reference.frame.select("start", "end").drop_nulls().iter_rows()
    middles = [middle for start, end in timed if 0 < (middle := (start + end) / 2 / SECOND) < audio_seconds]
    return round(min(middles, key=lambda middle: abs(middle - audio_seconds / 2), default=audio_seconds / 2), 3)
