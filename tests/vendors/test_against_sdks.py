"""Each client sends what the vendor's own SDK sends to the same loopback server, and reads what that SDK can read."""

import asyncio
import base64
from itertools import groupby
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.audio.live import session
from tests.vendors.stand_ins import KEY, batch_server, live_server

AUDIO = Path("suite/a.wav")


def deepgram_client(url):
    from deepgram import DeepgramClient, DeepgramClientEnvironment

    everywhere = DeepgramClientEnvironment(base=url, production=url, agent=url, agent_rest=url)
    return DeepgramClient(api_key=KEY, environment=everywhere)


def deepgram_batch(url, model, language):
    options = {"language": language} if language else {"detect_language": True}
    deepgram_client(url).listen.v1.media.transcribe_file(
        request=AUDIO.read_bytes(), model=model, diarize_model="latest", utterances=True, smart_format=True, **options
    )


def assemblyai_batch(url, model, language):
    import assemblyai

    client = assemblyai.Client(settings=assemblyai.Settings(api_key=KEY, base_url=url, polling_interval=0.01))
    options = {"language_code": language} if language else {"language_detection": True}
    config = assemblyai.TranscriptionConfig(speech_models=[model], speaker_labels=True, **options)
    assert len(assemblyai.Transcriber(client=client, config=config).transcribe(str(AUDIO)).words) == 4


def speechmatics_batch(url, model, language):
    from speechmatics.batch import AsyncClient, TranscriptionConfig

    async def transcribe():
        options = {"language": language} if language else {}
        config = TranscriptionConfig(model=model, diarization="speaker", **options)
        async with AsyncClient(api_key=KEY, url=f"{url}/v2") as client:
            job = await client.submit_job(str(AUDIO), transcription_config=config)
            while (await client.get_job_info(job.id)).status != "done":
                pass
            return await client.get_transcript(job.id)

    assert "sales" in asyncio.run(transcribe()).transcript_text


def elevenlabs_batch(url, model, language):
    from elevenlabs import ElevenLabs

    options = {"language_code": language} if language else {}
    with AUDIO.open("rb") as file:
        ElevenLabs(api_key=KEY, base_url=url).speech_to_text.convert(
            file=file, model_id=model, diarize=True, timestamps_granularity="word", **options
        )


def openai_batch(url, model, language):
    from openai import OpenAI

    options = {"response_format": "verbose_json"} | ({"language": language} if language else {})
    if model == "gpt-transcribe":
        options = {"response_format": "json"} | ({"languages": [language]} if language else {})
    OpenAI(api_key=KEY, base_url=f"{url}/v1").audio.transcriptions.create(file=AUDIO, model=model, **options)


BATCH = {
    "deepgram:nova-3": deepgram_batch,
    "assemblyai:universal-3-pro": assemblyai_batch,
    "speechmatics:enhanced": speechmatics_batch,
    "elevenlabs:scribe_v2": elevenlabs_batch,
    "openai:gpt-transcribe": openai_batch,
    "openai:Systran/faster-whisper-small": openai_batch,
}


def without_repeated_polls(requests):
    return [request for request, _ in groupby(requests)]


@pytest.mark.parametrize("language", [None, "de"])
@pytest.mark.parametrize("system", BATCH)
def test_a_batch_client_sends_what_the_sdk_sends(make_suite, system, language):
    with batch_server() as (url, requests):
        result = mtp.run(make_suite(), {"it": f"{system}@{url}"}, language=language, output="run")
        ours = without_repeated_polls(requests)
        requests.clear()
        BATCH[system](url, system.partition(":")[2], language)
    assert ours == without_repeated_polls(requests)
    metrics = result["systems"][0]["metrics"]
    assert metrics["wer"]["rate"] == 0
    assert system.startswith("openai") or metrics["cpwer"]["rate"] == metrics["der"]["rate"] == 0


def deepgram_live(url, model, chunks):
    listen = deepgram_client(url).listen
    audio = {"model": model, "encoding": "linear16", "sample_rate": 16_000}
    if model.startswith("flux"):
        connection = listen.v2.connect(**audio)
    else:
        flags = dict.fromkeys(["interim_results", "punctuate", "vad_events"], "true")
        turns = {"endpointing": 300, "utterance_end_ms": 1000, "diarize_model": "latest"}
        connection = listen.v1.connect(**audio, channels=1, language="de", **flags, **turns)
    with connection as socket:
        for chunk in chunks:
            socket.send_media(chunk)
        socket.send_close_stream()
        assert len(list(socket)) >= 2


def assemblyai_live(url, model, chunks):
    from assemblyai.streaming.v3 import StreamingClient, StreamingClientOptions, StreamingParameters

    patient = StreamingClientOptions(api_key=KEY, api_host=url, connect_timeout=60, terminate_timeout=60)
    client = StreamingClient(patient)
    audio = {"sample_rate": 16_000, "encoding": "pcm_s16le", "language_codes": ["de"]}
    client.connect(StreamingParameters(speech_model=model, format_turns=True, speaker_labels=True, **audio))
    client.stream(chunks)
    client.disconnect(terminate=True)


def speechmatics_live(url, model, chunks):
    from speechmatics.rt import AsyncClient, AudioEncoding, AudioFormat, ConversationConfig, TranscriptionConfig

    async def talk():
        turns = ConversationConfig(end_of_utterance_silence_trigger=0.5)
        config = TranscriptionConfig(
            "de", model, diarization="speaker", enable_partials=True, conversation_config=turns
        )
        client = AsyncClient(api_key=KEY, url=f"{url}/v2")
        await client.start_session(
            transcription_config=config, audio_format=AudioFormat(AudioEncoding.PCM_S16LE, 16000)
        )
        for chunk in chunks:
            await client.send_audio(chunk)
        await client.stop_session()

    asyncio.run(talk())


def openai_live(url, model, chunks):
    from openai import OpenAI

    heard = {
        "format": {"type": "audio/pcm", "rate": 24_000},
        "transcription": {"model": model, "languages": ["de"]},
        "turn_detection": None if "live" in model else {"type": "server_vad"},
    }
    client = OpenAI(api_key=KEY, base_url=f"http{url[2:]}/v1", websocket_base_url=f"{url}/v1")
    with client.realtime.connect(extra_query={"intent": "transcription"}) as connection:
        connection.session.update(session={"type": "transcription", "audio": {"input": heard}})
        for chunk in chunks:
            connection.input_audio_buffer.append(audio=base64.b64encode(chunk).decode())
        connection.input_audio_buffer.commit()
        assert any(event.type.endswith("completed") for event in connection)


LIVE = {
    "deepgram:nova-3": deepgram_live,
    "deepgram:flux-general-en": deepgram_live,
    "assemblyai:universal-3-5-pro": assemblyai_live,
    "speechmatics:enhanced": speechmatics_live,
    "openai:gpt-transcribe": openai_live,
    "openai:gpt-live-transcribe": openai_live,
}


def audio_of(frames):
    chunks = [frame for frame in frames if isinstance(frame, bytes)]
    return chunks or [base64.b64decode(frame["audio"]) for frame in frames if "audio" in frame]


@pytest.mark.parametrize("system", LIVE)
def test_a_live_client_sends_what_the_sdk_sends(make_suite, monkeypatch, system):
    monkeypatch.setattr(session, "LONGEST_SILENCE_S", 0.1)
    with live_server() as (url, connections):
        result = mtp.run(make_suite(), {"it": f"{system}@{url}"}, live=True, language="de", output="run")
        chunks = audio_of(connections[0].body)
        LIVE[system](url, system.partition(":")[2], chunks)
    ours, theirs = connections
    assert ours == theirs
    assert {len(chunk) for chunk in chunks} == {2400 if system.startswith("openai") else 1600}
    (scores,) = result["systems"]
    assert (scores["failures"], scores["metrics"]["wer"]["rate"]) == ([], 0)
