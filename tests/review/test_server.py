"""What the page's server tells, to whom, and how it saves."""

import io
import json
import os
import shutil
import stat
import wave
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.errors import DataError
from mtp_core.review import storage
from mtp_core.review.server import ReviewServer
from tests.review.serving import HEARD, answers, notes_review, served, speech_review, tone
from tests.support import change, load

pytestmark = pytest.mark.usefixtures("run")


def ask(server, route, body=None, token=None, **headers):
    connection = HTTPConnection(*server.server_address)
    content = None if body is None else json.dumps(body)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("POST" if content else "GET", f"/{token or server.token}/{route}", content, headers)
    with connection.getresponse() as reply:
        return reply.status, reply.read()


def keys(server):
    return [item["key"] for item in json.loads(ask(server, "review")[1])["items"]]


def give(server, key, answer, was=None, **options):
    return ask(server, "answer", {"key": key, "answer": answer, "was": was}, **options)[0]


@pytest.mark.parametrize(
    "stranger",
    [
        {"token": "guess"},
        {"Host": "example.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_only_the_page_is_answered(stranger):
    speech_review()
    with served() as server:
        key, *_ = keys(server)
        assert server.server_address[0] == "127.0.0.1"
        assert [ask(server, route, **stranger)[0] for route in ("review", f"clip/{key}")] == [403, 403]
        assert (give(server, key, "no", **stranger), answers()[0]) == (403, None)
        assert (give(server, key, "yes"), answers()[0]) == (200, "yes")


def test_it_serves_the_sampled_clips_and_no_other_file():
    speech_review(sample=1)
    with served() as server:
        (key,) = keys(server)
        with wave.open(io.BytesIO(ask(server, f"clip/{key}")[1])) as clip:
            assert clip.getnframes() / clip.getframerate() == 1.5
        routes = ["clip/monday%231", "audio/monday.wav", "review.json", "../server.py", f"evidence/{key}"]
        assert {ask(server, route)[0] for route in routes} == {404}
        assert {ask(server, "answer", body)[0] for body in ([1], {"key": key, "answer": 1, "was": None})} == {422}


@pytest.mark.parametrize("draw", [speech_review, notes_review])
def test_nothing_that_is_sent_names_a_system(draw):
    draw()
    change(Path("review.json"), {"/items/0/verdict": "acme is right"})
    with served() as server:
        routes = ["review", *(f"evidence/{key}" for key in keys(server))]
        sent = b"".join(ask(server, route)[1] for route in routes).decode()
    assert "kiln" in sent
    assert [word for word in (*HEARD, "versions", "verdict", "system") if word in sent] == []


def test_saving_keeps_the_permissions_and_what_another_tool_added():
    speech_review()
    os.chmod("review.json", 0o640)
    with served() as server:
        change(Path("review.json"), {"/batch": 7, "/items/0/comment": "noisy", "/items/1/answer": "theirs"})
        expected = load("review.json")
        expected["items"][0]["answer"] = ""
        assert give(server, keys(server)[0], "") == 200
    assert (load("review.json"), stat.S_IMODE(os.stat("review.json").st_mode)) == (expected, 0o640)


def test_two_servers_and_a_larger_sample_lose_no_answer():
    speech_review(sample=3)
    with served() as one, served() as other, ThreadPoolExecutor() as pool:
        first, second, third = keys(one)

        def rewrite(server, key):
            return {give(server, key, str(n), str(n - 1) if n else None) for n in range(15)}

        jobs = [pool.submit(rewrite, one, first), pool.submit(rewrite, other, second)]
        mtp.draw_review("review.json", sample=4)
        assert [job.result() for job in jobs] == [{200}, {200}]
        assert [give(one, third, "mine"), give(other, third, "mine"), give(other, third, "unseen")] == [200, 200, 409]
        assert ask(one, f"clip/{keys(one)[3]}")[0] == 200
    assert answers() == ["14", "14", "mine", None]


def test_an_answer_that_cannot_be_written_is_not_called_saved(monkeypatch):
    def full_disk(path, content):
        raise OSError(28, "No space left on device", path)

    speech_review()
    with served() as server:
        first, second, *_ = keys(server)
        with monkeypatch.context() as patch:
            patch.setattr(storage, "write_atomically", full_disk)
            assert give(server, first, "lost") == 500
        assert give(server, second, "kept") == 200
    assert answers()[:2] == [None, "kept"]


def test_a_row_takes_only_the_answers_of_its_kind():
    review = notes_review()
    with served() as server:
        statuses = [give(server, key, "omitted") for key in keys(server)]
    assert statuses == [422 if item["notes"] is None else 200 for item in review["items"]]


@pytest.mark.parametrize(("name", "message"), [("secret.txt", "not named as a sound"), ("secret.wav", "is not audio")])
def test_a_review_that_names_another_file_is_refused(name, message):
    speech_review()
    Path(name).write_text("a password")
    change(Path("review.json"), {"/meetings/0/audio": name})
    with pytest.raises(DataError, match=message):
        ReviewServer("review.json")


def test_without_audio_there_is_no_page_and_the_way_is_named(run):
    speech_review(audio=None)
    outcome = run("review", "review.json")
    assert (outcome.code, "`mtp review review.json --audio PATH`" in outcome.err) == (2, True)
    assert run("review", "review.json", "--audio", "audio", "--no-page").code == 0
    with served() as server:
        assert ask(server, f"clip/{keys(server)[0]}")[0] == 200


def test_audio_that_has_moved_is_taken_only_if_it_fits(run):
    speech_review()
    shutil.move("audio", "moved")
    assert "its audio is not at" in run("review", "review.json").err
    before = Path("review.json").read_bytes()
    tone("moved/monday.wav", 9)
    assert "it lasts 9 s" in run("review", "review.json", "--audio", "moved", "--no-page").err
    os.remove("moved/monday.wav")
    assert "0 sound files for" in run("review", "review.json", "--audio", "moved", "--no-page").err
    assert Path("review.json").read_bytes() == before
    tone("moved/old/monday.flac", 1.5)
    assert run("review", "review.json", "--audio", Path("moved").absolute(), "--no-page").code == 0
    assert load("review.json")["meetings"][1]["audio"] == "moved/old/monday.flac"
