"""A system that is a command, with `{audio}` in it."""

from mtp_core.audio.systems.interface import Transcription, TranscriptionJob
from mtp_core.runner.command import CommandLine

AUDIO = "{audio}"


class Command(CommandLine):
    why_unmeasured = None

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        return self.run(job, AUDIO, job.audio)


parse_command = Command.parse
