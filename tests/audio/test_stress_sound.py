"""Each condition, measured in the files that were written."""

import numpy as np
import pytest
import soundfile
from pyroomacoustics.experimental import measure_rt60

import mtp_core as mtp
from tests.audio.sounds import RATE, Made, band_power, correlation, lag_ms, mask_of, pitch_hz, snr_db, write_voice
from tests.support import SHARED, needs_shared

TURNS = [(1, 2.5), (2.5, 3.5), (5, 6.2), (6.2, 9)]
STM = (
    "call 1 Ann 1 2.5 good morning\ncall 1 Bob 2.5 3.5 hello\ncall 1 Ann 5 6.2 shall we\ncall 1 Bob 6.2 9 yes let us\n"
)
SPEECH = mask_of(TURNS, 10 * RATE)
MIXES = ["noise:10", "noise:0", "music:10", "music:0", "babble:10", "babble:0", "overlap:5"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("call")
    audio = write_voice(folder / "call.wav", 10, turns=TURNS)
    return Made(folder / "suite", mtp.stress(audio, STM.encode(), output=folder / "suite"))


def stressed(folder, samples, *conditions, **options):
    """The samples under the conditions, with speech throughout."""
    soundfile.write(folder / "in.wav", samples, RATE)
    reference = mtp.read_transcript(f"in 1 Ann 0 {len(samples) / RATE} words\n".encode(), format="stm")
    suite = mtp.stress(folder / "in.wav", reference, output=folder / "suite", conditions=conditions, **options)
    return Made(folder / "suite", suite)


def hiss(seconds, seed=0):
    return 0.1 * np.random.default_rng(seed).standard_normal(round(seconds * RATE))


def click(seconds):
    samples = np.zeros(round(seconds * RATE))
    samples[RATE // 10] = 0.9
    return samples


def test_the_default_set_has_every_kind(made):
    kinds = {condition.partition(":")[0] for condition in made.items}
    assert kinds == {"clean", "noise", "music", "babble", "overlap", "room", "telephone", "opus", "loss", "clipping"}


def test_clean_is_the_recording(made):
    assert np.array_equal(made.sound("clean"), soundfile.read(made.folder.parent / "call.wav")[0])


def test_every_condition_changes_the_sound_and_keeps_length_and_time(made):
    clean = made.sound("clean")
    assert len({item["sha256"] for item in made.items.values()}) == len(made.items)
    for condition in made.items:
        assert len(made.sound(condition)) == len(clean), condition
        assert lag_ms(made.sound(condition), clean) < 2, condition


@pytest.mark.parametrize("condition", MIXES)
def test_snr_is_taken_where_the_reference_has_speech(made, condition):
    wanted = float(condition.partition(":")[2])
    assert snr_db(made.sound("clean"), made.added(condition), SPEECH) == pytest.approx(wanted, abs=0.05)


def test_a_mix_that_would_clip_is_scaled_as_a_whole(tmp_path):
    made = stressed(tmp_path, 2 * hiss(3), "noise:-10")
    mix, clean = made.sound("noise:-10"), made.sound("clean")
    assert np.sum(np.abs(mix) >= np.abs(mix).max()) == 1
    assert made.items["noise:-10"]["details"]["scale"] == pytest.approx(mix @ clean / (clean @ clean), rel=0.05)
    assert snr_db(clean, made.added("noise:-10"), slice(None)) == pytest.approx(-10, abs=0.05)


def test_noise_is_pink(made):
    octaves = [band_power(made.added("noise:0"), low, 2 * low) for low in (100, 400, 1600, 3200)]
    assert max(octaves) / min(octaves) < 1.25


def test_music_has_a_key_and_a_beat(made):
    music = made.added("music:0")
    semitones = [band_power(music, *440 * 2 ** ((step + np.array([-0.3, 0.3])) / 12)) for step in range(-24, 12)]
    pitch_classes = np.sort(np.reshape(semitones, (3, 12)).sum(axis=0))
    assert pitch_classes[-7:].sum() > 0.9 * pitch_classes.sum()
    loudness = np.abs(music).reshape(-1, RATE // 100).mean(axis=1)
    loudness -= loudness.mean()
    assert correlation(loudness, loudness)[40:140].max() > 0.5


def test_babble_holds_no_piece_of_the_recording_at_any_of_its_speeds(tmp_path):
    made = stressed(tmp_path, hiss(1.5), "babble:0")
    clean, babble = made.sound("clean"), made.added("babble:0")
    for speed in 1, *np.geomspace(0.8, 1.25, 6):
        forwards = np.interp(np.arange(0, len(clean) - 1, speed), np.arange(len(clean)), clean)
        assert np.abs(correlation(babble, forwards)).max() < 0.05
    # The same search finds the recording when it is reversed.
    backwards = np.interp(np.arange(len(clean) - 1, 0, -1.25), np.arange(len(clean)), clean)
    assert np.abs(correlation(babble, backwards)).max() > 0.05


def test_the_second_talker_sounds_just_where_the_reference_says(made):
    spans = mtp.read_transcript(made.reference("overlap:5")).frame.filter(speaker="added_talker_1")
    turns = spans.select("start", "end").to_numpy() / 1e6
    added, inside = made.added("overlap:5"), mask_of(turns, 10 * RATE)
    assert np.sum(added[~inside] ** 2) < 1e-3 * np.sum(added**2)
    assert all(np.abs(added[mask_of([turn], 10 * RATE)]).max() > 0.01 for turn in turns)
    assert set(spans["text"]) in ({"hello", "yes let us"}, {"hello"}, {"yes let us"})
    assert pitch_hz(added) / pitch_hz(made.sound("clean")) == pytest.approx(1.19, abs=0.05)
    assert made.step("overlap:5")["talker_from"] == "the same recording"


@pytest.mark.parametrize("rt60_s", [0.2, 0.3, 0.7, 2])
def test_rt60(tmp_path, rt60_s):
    made = stressed(tmp_path, click(0.5 + 1.5 * rt60_s), f"room:{rt60_s}")
    response = made.sound(f"room:{rt60_s}")
    assert np.argmax(np.abs(response)) == RATE // 10
    assert measure_rt60(response[RATE // 10 :], RATE, decay_db=30) == pytest.approx(rt60_s, rel=0.15)
    assert made.step(f"room:{rt60_s}")["measured_rt60_s"] == pytest.approx(rt60_s, rel=0.1)


def test_a_users_response_loses_its_delay(tmp_path):
    tail = hiss(0.6, seed=1) * 10 ** (-3 * np.arange(round(0.6 * RATE)) / RATE / 0.4)
    response = np.concatenate([np.zeros(800), [0.9], tail / 2])
    soundfile.write(tmp_path / "hall.wav", response, RATE, "FLOAT")
    made = stressed(tmp_path, hiss(9), "room", room=tmp_path / "hall.wav")
    expected = np.fft.irfft(np.fft.rfft(made.sound("clean"), 2**18) * np.fft.rfft(response, 2**18))[
        800 : 800 + 9 * RATE
    ]
    assert np.corrcoef(made.sound("room"), expected)[0, 1] > 0.9999
    assert made.step("room")["measured_rt60_s"] == pytest.approx(0.4, rel=0.1)


def test_telephone_keeps_its_band_and_has_the_noise_of_g711(tmp_path):
    made = stressed(tmp_path, hiss(3), "telephone")
    gains = [
        band_power(made.sound("telephone"), *band) / band_power(made.sound("clean"), *band)
        for band in [(0, 200), (400, 3300), (3500, 3700), (4100, 8000)]
    ]
    assert gains[1] == pytest.approx(1, abs=0.03)
    assert max(gains[0], gains[2]) < 1e-3
    # Mu-law's noise is 38 dB down, and fills the codec's whole band.
    assert gains[0] > 1e-5 > gains[3]


def test_opus_follows_its_bit_rate(tmp_path):
    made = stressed(tmp_path, hiss(2), "opus:8", "opus:128")
    likeness = [np.corrcoef(made.sound(name), made.sound("clean"))[0, 1] for name in ("opus:8", "opus:128")]
    assert likeness[0] < 0.8 < likeness[1]
    assert made.step("opus:128")["measured_kbps"] == pytest.approx(128, rel=0.1)


@pytest.mark.parametrize("percent", [5, 30])
def test_the_share_of_lost_packets(tmp_path, percent):
    # Each packet holds a tone that the packets before it lack, so concealment cannot bring it back.
    size, packets, encoder_delay = RATE // 50, 600, 104
    bins = 10 + 3 * (np.arange(packets) * 7 % 20)
    tones = np.sin(2 * np.pi * bins[:, None] * np.arange(size) / size) * np.hanning(size)
    made = stressed(tmp_path, 0.3 * np.roll(tones.ravel(), -encoder_delay), f"loss:{percent}", "loss:0")

    def missing(condition):
        spectra = np.abs(np.fft.rfft(np.roll(made.sound(condition), encoder_delay).reshape(packets, size)))
        return np.abs(spectra.argmax(axis=1) - bins) > 1

    is_lost = missing(f"loss:{percent}")
    assert missing("loss:0").mean() < 0.004
    assert is_lost.mean() == pytest.approx(percent / 100, rel=0.1)
    assert is_lost.sum() / np.sum(np.diff(is_lost.astype(int)) == 1) == pytest.approx(3, abs=0.6)
    assert made.step(f"loss:{percent}")["lost_share"] == percent / 100


def test_gaps_are_concealed_as_the_details_say(tmp_path):
    made = stressed(tmp_path, 0.3 * np.sin(2 * np.pi * 200 * np.arange(4 * RATE) / RATE), "loss:20")
    levels = made.sound("loss:20").reshape(-1, RATE // 100).std(axis=1)
    assert made.step("loss:20")["gaps"] == "concealed"
    assert np.mean(levels < 1e-3) < 0.05


def test_the_share_of_clipped_speech(made):
    magnitudes = np.abs(made.sound("clipping:20"))
    assert np.mean(magnitudes[SPEECH] == magnitudes.max()) == pytest.approx(0.2, rel=0.01)


def test_steps_run_in_their_order(tmp_path):
    made = stressed(tmp_path, hiss(1), "noise:0+telephone", "telephone+noise:+0")
    assert band_power(made.sound("telephone+noise:+0"), 5000, 8000) > 1e4 * band_power(
        made.sound("noise:0+telephone"), 5000, 8000
    )


@pytest.mark.parametrize("rate", [8000, 44100])
def test_other_sample_rates(tmp_path, rate):
    audio = write_voice(tmp_path / "call.wav", 2)
    suite = mtp.stress(audio, b"call 1 Ann 0 2 hi\n", output=tmp_path / "suite", sample_rate=rate, audio_format="flac")
    made = Made(tmp_path / "suite", suite)
    for condition in made.items:
        assert len(made.sound(condition)) == 2 * rate, condition
        assert lag_ms(made.sound(condition), made.sound("clean"), rate) < 2, condition


@needs_shared
def test_a_real_call(tmp_path):
    call = SHARED / "data/audio/call"
    conditions = ["babble:5", "overlap:0", "music:5", "room:0.7", "opus:8", "telephone"]
    suite = mtp.stress(
        call, call / "sample.stm", output=tmp_path, conditions=conditions, music=SHARED / "data/audio/music"
    )
    made = Made(tmp_path, suite)
    clean = made.sound("clean")
    speech = mask_of(np.loadtxt(call / "sample.stm", usecols=(3, 4)), len(clean))
    assert [round(snr_db(clean, made.added(condition), speech), 1) for condition in conditions[:3]] == [5, 0, 5]
    assert max(lag_ms(made.sound(condition), clean) for condition in conditions) < 10
