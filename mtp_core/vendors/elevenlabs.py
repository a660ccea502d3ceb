"""ElevenLabs' speech-to-text API, after the SDK `elevenlabs` 2.85.0."""

from mtp_core.base.credentials import Vendor
from mtp_core.vendors.batch import BatchApi, Call, Calls
from mtp_core.vendors.interface import present
from mtp_core.vendors.vendor import SpeechVendor


class ElevenLabsBatch(BatchApi):
    url = "https://api.elevenlabs.io/v1"
    first_path = "speech-to-text"
    most_bytes = 3_000_000_000
    most_seconds = 10 * 3600

    def calls(self) -> Calls:
        form = present(
            model_id=self.settings.model,
            language_code=self.settings.language,
            diarize="true",
            timestamps_granularity="word",
        )
        yield Call("POST", self.first_path, form=form, audio_field="file")


VENDOR = SpeechVendor(
    account=Vendor("ELEVENLABS_API_KEY", ("elevenlabs.io",)),
    key_header="xi-api-key",
    key_prefix="",
    batch=ElevenLabsBatch,
)
