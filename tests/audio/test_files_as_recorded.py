"""Sound as recorders and streams leave it, and files that unpack past the limits."""

import io

import av
import numpy as np
import pytest
import soundfile

import mtp_core as mtp
from mtp_core.audio.files import duration_of, read_audio
from tests.audio.sounds import RATE, Made, lag_ms, voice
from tests.audio.test_files import SOUND, encode, refusal_of
from tests.capped import run_within

SPEECH = np.rint(voice(3) * 32768) / 32768
THIRDS = np.split(SPEECH, 3)
TAG = b"LIST\x11\x00\x00\x00INFOISFT\x05\x00\x00\x00acme\x00\x00"


def content_of(samples, file_format="WAV", subtype="PCM_16", rate=RATE):
    soundfile.write(stream := io.BytesIO(), samples, rate, subtype, format=file_format)
    return stream.getvalue()


def declaring(size, wav):
    at = wav.index(b"data") + 4
    return (
        wav[:4]
        + min(size + 36, 2**32 - 1).to_bytes(4, "little")
        + wav[8:at]
        + size.to_bytes(4, "little")
        + wav[at + 4 :]
    )


@pytest.fixture
def saved(tmp_path):
    def save(*contents):
        (tmp_path / "call.wav").write_bytes(b"".join(contents))
        return tmp_path / "call.wav"

    return save


WHOLE = {
    "size 0": [declaring(0, content_of(SPEECH))],
    "size 0, 24 bits": [declaring(0, content_of(SPEECH, "WAVEX", "PCM_24"))],
    "size 0, float": [declaring(0, content_of(SPEECH, subtype="FLOAT"))],
    "size 0, half a sample": [declaring(0, content_of(SPEECH)), b"\x01"],
    "size 0, RF64": [content_of(SPEECH, "RF64")[:20], bytes(24), content_of(SPEECH, "RF64")[44:]],
    **{
        f"joined {name}": [content_of(part, name) for part in THIRDS] for name in ("WAV", "RF64", "FLAC", "AIFF", "SVX")
    },
    "joined, with tags": [content_of(part) + TAG for part in THIRDS],
    "joined, sizes 0": [declaring(0, content_of(part)) for part in THIRDS],
    "joined, sizes unknown": [declaring(2**32 - 1, content_of(part)) for part in THIRDS],
    "joined, one empty": [content_of(SPEECH[:0]), content_of(SPEECH)],
    "joined, odd size": [content_of(SPEECH[:101], subtype="PCM_24"), content_of(SPEECH[101:])],
    "joined, no padding": [content_of(SPEECH[:101], subtype="PCM_24")[:-1], content_of(SPEECH[101:])],
    "ID3 after it": [content_of(SPEECH), b"ID3\x04" + b"cover" * 1000],
    "zeros after it": [content_of(SPEECH), bytes(5000)],
}


@pytest.mark.parametrize("name", WHOLE)
def test_all_of_the_sound_is_read_and_nothing_else(saved, name):
    path = saved(*WHOLE[name])
    assert np.allclose(read_audio(path, RATE), SPEECH, atol=1e-4)
    assert duration_of(path) == pytest.approx(3)


def test_joined_files_may_differ_in_rate_and_channels(saved):
    stereo = np.stack([voice(1, rate=8000)] * 2, axis=1)
    samples = read_audio(saved(content_of(stereo, rate=8000), content_of(SPEECH)), RATE)
    assert np.allclose(samples[RATE:], SPEECH)


def test_sound_that_cannot_be_placed_is_never_dropped(saved, tmp_path):
    with pytest.raises(mtp.InvalidInput, match="64,000 bytes after the sound that it declares"):
        read_audio(saved(declaring(2 * RATE, content_of(SPEECH))), RATE)
    assert refusal_of(saved(content_of(SPEECH), content_of(SPEECH)[:9000])) == "audio-damaged"
    with pytest.raises(mtp.InvalidInput, match="joined"):
        read_audio(saved(encode(tmp_path / "call.m4a").read_bytes() * 2), RATE)


@pytest.mark.parametrize("file_format", ["CAF", "W64", "VOC"])
def test_joined_files_are_refused_where_only_the_first_can_be_read(saved, file_format):
    content = content_of(SPEECH, file_format)
    assert duration_of(saved(content)) == pytest.approx(3)
    with pytest.raises(mtp.InvalidInput, match="joined"):
        read_audio(saved(content, content), RATE)


@pytest.mark.parametrize("starts_at_s", [1, 7200])
def test_a_late_clock_starts_with_the_first_sound(tmp_path, starts_at_s):
    samples = read_audio(path := encode(tmp_path / "call.webm", starts_at_s=starts_at_s), RATE)
    assert len(samples) / RATE == pytest.approx(3, abs=0.03)
    assert lag_ms(samples, SOUND[::3]) < 8
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert refusal_of(path) == "audio-damaged"


@pytest.mark.parametrize("file_format", ["WAV", "AU"], ids=["libsndfile", "FFmpeg"])
@pytest.mark.parametrize("gains", [(1, -1), (1, -0.98), (-0.5, 1), (1, 0, -1, 0)])
def test_opposite_channels_do_not_cancel(saved, file_format, gains):
    samples = read_audio(saved(content_of(np.outer(SPEECH, gains), file_format)), RATE)
    assert np.allclose(np.abs(samples[160:]), np.abs(SPEECH[160:]) * np.abs(gains).mean(), atol=1e-4)


def test_channels_that_are_opposite_only_for_a_while(saved):
    right = np.concatenate([THIRDS[0], -THIRDS[1], THIRDS[2]])
    samples = read_audio(saved(content_of(np.stack([SPEECH, right], axis=1))), RATE)
    assert [part.std() for part in np.split(samples, 3)] == pytest.approx([part.std() for part in THIRDS], rel=0.1)


@pytest.mark.parametrize(
    "right", [voice(3, seed=1, pitch_hz=190), -0.1 * SPEECH, SPEECH - 0.4], ids=["talker", "echo", "offset"]
)
def test_other_channels_are_averaged(saved, right):
    channels = np.stack([SPEECH + 0.3, right], axis=1)
    assert np.allclose(read_audio(saved(content_of(channels)), RATE), channels.mean(axis=1), atol=1e-4)


@pytest.mark.parametrize("file_format", ["WAV", "AU"], ids=["libsndfile", "FFmpeg"])
def test_two_talkers_are_never_taken_for_opposite_channels(saved, file_format):
    channels = np.stack([voice(60, rate=8000), voice(60, rate=8000, seed=2, pitch_hz=180)], axis=1)
    channels[-20:, 1] = -channels[-20:, 0]
    for length in len(channels), 4020:
        samples = read_audio(saved(content_of(channels[-length:], file_format, rate=8000)), 8000)
        assert np.allclose(samples, channels[-length:].mean(axis=1), atol=1e-4)


def test_the_suite_says_that_a_channel_was_inverted(saved, tmp_path):
    path = saved(content_of(np.outer(SPEECH, (1, -1))))
    suite = mtp.stress(path, b"call 1 ann 0 3 we ship\n", output=tmp_path / "suite", conditions=[])
    assert [finding["rule"] for finding in suite["findings"]] == ["opposite-channels"]
    assert suite["findings"][0]["path"] == "call.wav"
    assert Made(tmp_path / "suite", suite).sound("clean").std() == pytest.approx(SPEECH.std(), rel=0.05)


def flac_declaring(hours):
    """Only its header is long, and that is all that has to be read."""
    content = bytearray(content_of(SPEECH, "FLAC"))
    content[22:26] = (hours * 3600 * RATE).to_bytes(4)
    return content


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (flac_declaring(13), "12 hours"),
        (flac_declaring(5), "40 bytes for each second"),
        (content_of(SPEECH, "FLAC", rate=1), "sample rate of 1 Hz"),
        (content_of(SPEECH, "AU", rate=1), "sample rate of 1 Hz"),
        (content_of(np.zeros((10, 65))), "65 channels"),
    ],
    ids=range(5),
)
def test_a_file_past_a_limit_is_refused(saved, content, limit):
    with pytest.raises(mtp.InvalidInput, match=limit):
        duration_of(saved(content))
    assert refusal_of(saved(content)) == "input-limit"


def test_pauses_that_add_up_to_days_are_refused_in_little_memory(tmp_path):
    with av.open(path := tmp_path / "call.mka", "w") as container:
        stream = container.add_stream("pcm_s16le", rate=48000, layout="mono")
        for pause in range(100):
            frame = av.AudioFrame.from_ndarray(np.ones((1, 10), np.int16), format="s16", layout="mono")
            frame.sample_rate, frame.pts = 48000, pause * 3000 * 48000
            container.mux(stream.encode(frame))
    program = f"""
import mtp_core as mtp
try:
    mtp.stress({str(path)!r}, b"call 1 ann 0 3 we ship", output={str(tmp_path / "suite")!r})
except mtp.InvalidInput as error:
    print(error)
"""
    assert "bytes for each second" in run_within(program, megabytes=500)
