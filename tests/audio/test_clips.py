"""A clip that is found by seeking is the one that reading from the start gives."""

import av
import numpy as np
import pytest

from mtp_core.audio import decoding
from mtp_core.audio.files import duration_of, read_audio, read_clip, stated_duration, write_audio
from mtp_core.base.findings import InvalidInput

RATE = 48_000
TIME = np.arange(12 * RATE) / RATE
# A rising tone with an uneven beat, so that no stretch is like another.
SOUND = (0.4 * np.sin(2 * np.pi * (200 + 20 * TIME) * TIME) * (np.sin(TIME**2 * 3) > 0)).astype(np.float32)
CODECS = {"mp3": "libmp3lame", "m4a": "aac", "aac": "aac", "opus": "libopus", "webm": "libopus", "ts": "mp2"}


def encoded(path):
    if path.suffix in (".wav", ".flac"):
        write_audio(path, SOUND, RATE)
        return path
    with av.open(str(path), "w") as container:
        stream = container.add_stream(CODECS[path.suffix[1:]], rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(SOUND[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def assert_same_clip(path, start_s, end_s):
    clip, expected = read_clip(path, RATE, start_s, end_s, duration_of(path)), read_audio(path, RATE, start_s, end_s)
    assert abs(len(clip) - len(expected)) < 0.01 * RATE
    loudness = [
        np.abs(own[: len(expected) // 4800 * 4800 - 4800]).reshape(-1, 4800).mean(1) for own in (clip, expected)
    ]
    assert np.abs(loudness[0] - loudness[1]).max() < 0.025  # A shift of 10 ms would give as much.


@pytest.mark.parametrize("suffix", ["wav", "flac", *CODECS])
def test_a_clip_is_where_a_whole_reading_has_it(tmp_path, suffix):
    path = encoded(tmp_path / f"sound.{suffix}")
    for stretch in (0, 2), (7.25, 10), (10, 14):
        assert_same_clip(path, *stretch)


@pytest.mark.parametrize("suffix", ["wav", "opus"])
def test_files_that_were_joined_have_one_clock(tmp_path, suffix):
    path = tmp_path / f"joined.{suffix}"
    path.write_bytes(b"".join(encoded(tmp_path / f"{part}.{suffix}").read_bytes() for part in "ab"))
    for stretch in (10, 14), (19, 22):
        assert_same_clip(path, *stretch)


def test_times_that_run_slower_than_the_sound_are_not_trusted(tmp_path):
    with av.open(encoded(tmp_path / "sound.webm")) as source, av.open(tmp_path / "slow.webm", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size:
                packet.stream, packet.pts, packet.dts = stream, int(packet.pts * 0.9), int(packet.dts * 0.9)
                copy.mux(packet)
    assert_same_clip(tmp_path / "slow.webm", 7, 10)


@pytest.mark.parametrize("suffix", ["mp3", "m4a", "opus"])
def test_what_comes_before_a_clip_is_not_decoded(tmp_path, suffix):
    time_s, *_ = next(decoding._timed_blocks(encoded(tmp_path / f"sound.{suffix}"), 10, 12))
    assert 7 < time_s < 9.5


def test_a_playlist_that_poses_as_sound_is_not_followed(tmp_path):
    encoded(tmp_path / "private.wav")
    (path := tmp_path / "sound.mp3").write_text("ffconcat version 1.0\nfile private.wav\n")
    for read in stated_duration, lambda path: read_clip(path, RATE, 0, 1):
        with pytest.raises(InvalidInput, match="is not audio"):
            read(path)
