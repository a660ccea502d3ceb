"""How values are written on a page."""

import math
import re
from typing import Any

from markupsafe import Markup

from mtp_core.base.wording import printable

MISSING = "–"

_TITLES = {
    "wer": "WER",
    "cer": "CER",
    "der": "DER",
    "jer": "JER",
    "wder": "WDER",
    "cpwer": "cpWER",
    "cp_wer": "cpWER",
    "action_item_owner_date": "Tasks with owner and date",
    "consent_retention_quality": "Consent and retention quality",
    "transcript_sharing_export_delete": "Transcript sharing, export and deletion",
    "cpu_percent": "CPU (%)",
    "battery_percent_delta": "Battery change (%)",
    "ttfa_ms": "Time to first audio (ms)",
}
_WORDS = {
    **{word: word.upper() for word in "wer asr llm tts stt cpu qa ssim psnr vif vmaf av ava misp vad".split()},
    "ms": "(ms)",
    "mb": "(MB)",
    "usd": "(USD)",
    "kbps": "(kbit/s)",
    "db": "(dB)",
    "f1": "F1",
    "map": "mAP",
    "meet": "Meet",
}
_COMPOUNDS = re.compile(
    r"speaker_attributed|overlap_aware|barge_in|end_of_turn|end_to_end|one_way|off_screen|audio_video|visual_acoustic|"
    r"bot_free|far_field|on_device|self_consistency"
)


def visible(value: Any) -> Any:
    """Users' text, before it is escaped, with its control characters spelled out so that none can reorder the page."""
    if value is None:
        return ""
    if isinstance(value, str) and not isinstance(value, Markup):
        return "\n".join(map(printable, re.split(r"\r?\n", value.replace("\t", " "))))
    return value


def prose(message: Any) -> Markup:
    """One of mtp's sentences, with what it puts in backticks set as code."""
    sentence = str(visible(message))
    pieces = re.split(r"`([^`]*)`", sentence[:1].upper() + sentence[1:] if re.match(r"[a-z]+ ", sentence) else sentence)
    return Markup("").join(Markup("<code>{}</code>").format(own) if n % 2 else own for n, own in enumerate(pieces))


def number(value: Any, digits: int | None = None) -> str:
    """By default, three decimals for a ratio and fewer as the number grows. Only zero is written as zero."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return value if isinstance(value, str) else MISSING
    if digits is None and 0 < abs(value) < 0.0005:
        digits = min(1 - math.floor(math.log10(abs(value))), 12)
    if digits is None:
        digits = 3 if abs(value) < 10 else 1 if abs(value) < 100 else 0
    return f"{value:,.{digits}f}".replace("-", "−")


def percent(rate: Any, digits: int = 1) -> str:
    return f"{number(100 * rate, digits)}\u00a0%" if isinstance(rate, int | float) else MISSING


def clock(seconds: float) -> str:
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return ("−" if seconds <= -1 else "") + (f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}")


def title(id_: str) -> str:
    """An id of the contracts as a reader would say it."""
    joined = _COMPOUNDS.sub(lambda match: match[0].replace("_", "-"), str(id_))
    words = re.sub(r"(?<=ASR|LLM) ", ", ", " ".join(_WORDS.get(word, word) for word in joined.split("_")))
    return _TITLES.get(id_) or words[:1].upper() + words[1:]
