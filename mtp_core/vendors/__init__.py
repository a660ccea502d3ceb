"""The vendors of speech recognition. To add one, describe its protocols in a file here, and give it a line below.

Nothing in this package does I/O: a runner sends what these objects give it, and hands them what comes back.
"""

from mtp_core.vendors import assemblyai, deepgram, elevenlabs, native, openai, speechmatics
from mtp_core.vendors.interface import Stream
from mtp_core.vendors.vendor import SpeechVendor

VENDORS: dict[str, SpeechVendor] = {
    "assemblyai": assemblyai.VENDOR,
    "deepgram": deepgram.VENDOR,
    "elevenlabs": elevenlabs.VENDOR,
    "openai": openai.VENDOR,
    "speechmatics": speechmatics.VENDOR,
}

NATIVE = "mtp"
STREAMS: dict[str, type[Stream]] = {
    NATIVE: native.NativeStream,
    **{name: vendor.stream for name, vendor in VENDORS.items() if vendor.stream},
}
"""The live protocols, by the names that a log stores."""
