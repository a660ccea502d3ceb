"""Reading the sound files that people have, and refusing broken ones."""

import av
import numpy as np
import pytest
import soundfile

import mtp_core as mtp
from mtp_core.audio.files import duration_of, is_synthetic, read_audio, write_audio
from tests.audio.sounds import RATE, lag_ms, voice

CODECS = {
    "call.wav": "pcm_s24le",
    "call.flac": "flac",
    "call.mp3": "libmp3lame",
    "call.m4a": "aac",
    "call.ogg": "libopus",
    "call.webm": "libopus",
    "call.mp4": "aac",
}
SOUND = voice(3, rate=48000).astype(np.float32)


def encode(path, *, starts_at_s=0):
    """SOUND in the right channel of a stereo file. An MP4 has a picture too."""
    with av.open(path, "w", options={"movflags": "faststart"}) as container:
        container.metadata["title"] = "Caf?"
        sound = container.add_stream(CODECS[path.name], rate=48000, layout="stereo")
        if path.suffix == ".mp4":
            video = container.add_stream("mpeg4", rate=1, width=16, height=16)
            for _ in range(3):
                container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
            container.mux(video.encode(None))
        frame = av.AudioFrame.from_ndarray(np.stack([0 * SOUND, SOUND]), format="fltp", layout="stereo")
        frame.sample_rate, frame.pts = 48000, round(starts_at_s * 48000)
        container.mux([*sound.encode(frame), *sound.encode(None)])
    return path


def refusal_of(path):
    with pytest.raises(mtp.InvalidInput, match=path.name) as error:
        read_audio(path, RATE)
    return error.value.findings[0].rule


@pytest.mark.parametrize("name", CODECS)
def test_each_format_is_mixed_down_and_in_time(tmp_path, name):
    samples = read_audio(encode(tmp_path / name), RATE)
    assert samples.dtype == np.float32
    assert lag_ms(samples, SOUND[::3]) < 1
    assert samples.std() == pytest.approx(SOUND.std() / 2, rel=0.1)
    assert duration_of(tmp_path / name) == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize("name", ["call.m4a", "call.mp3", "call.webm"])
def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path, name):
    content = (path := encode(tmp_path / name)).read_bytes()
    assert b"Caf?" in content
    path.write_bytes(content.replace(b"Caf?", "Café".encode("latin-1")))
    assert duration_of(path) == pytest.approx(3, abs=0.03)
    assert not is_synthetic(path)


def test_sound_that_starts_after_the_picture_keeps_its_place(tmp_path):
    samples = read_audio(encode(tmp_path / "call.mp4", starts_at_s=0.5), RATE)
    assert lag_ms(samples, SOUND[::3]) == pytest.approx(500, abs=2)


@pytest.mark.parametrize("name", CODECS)
def test_a_cut_file_is_refused(tmp_path, name):
    path = encode(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert refusal_of(path) == "audio-damaged"


def test_a_wav_that_was_written_to_a_pipe_is_whole(tmp_path):
    write_audio(path := tmp_path / "piped.wav", SOUND, RATE)
    content = path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:])
    assert len(read_audio(path, RATE)) == len(SOUND)


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".m4a", ".flac"])
def test_other_content_is_refused(tmp_path, suffix):
    (path := tmp_path / f"notes{suffix}").write_text("These are the minutes.\n" * 200)
    with pytest.raises(mtp.InvalidInput, match="is not audio"):
        read_audio(path, RATE)
    path.write_bytes(b"")
    assert refusal_of(path) == "audio-empty"


def test_no_samples_and_nan_are_refused(tmp_path):
    soundfile.write(path := tmp_path / "odd.wav", np.zeros(0), RATE)
    assert refusal_of(path) == "audio-empty"
    soundfile.write(path, np.array([0.1, np.nan]), RATE, "FLOAT")
    assert refusal_of(path) == "audio-damaged"


@pytest.mark.parametrize("name", ["réunion.wav", "réunion.flac"])
def test_what_is_written_reads_back_with_its_mark(tmp_path, name):
    write_audio(path := tmp_path / name, SOUND, RATE)
    assert not is_synthetic(path)
    write_audio(path, SOUND, RATE, is_synthetic=True)
    assert is_synthetic(path)
    assert np.allclose(read_audio(path, RATE, 8, 8.5), SOUND[8 * RATE : round(8.5 * RATE)], atol=2**-16)
    assert list(tmp_path.iterdir()) == [path]
