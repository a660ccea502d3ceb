"""`report --sign` and `verify --key`, with keys from `openssl` and a second opinion from `cosign`."""

import base64
import hashlib
import json
import os
import select
import shutil
import socket
import subprocess
from pathlib import Path
from unittest.mock import Mock

import pytest

import mtp_core as mtp
from tests.support import DELETE, REPORT_NAME, change, load, save

REPORT = Path("out", REPORT_NAME)
PAGE = REPORT.with_suffix(".html")
ENVELOPE = REPORT.with_suffix(".dsse.json")
SUPERSEDED = REPORT.with_suffix(".superseded.json")
P256 = "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256"
GOOD_KEYS = {
    "ed25519": "genpkey -algorithm ed25519",
    "pkcs8": P256,
    "sec1": "ecparam -name prime256v1 -genkey -noout",
    "with_parameters": "ecparam -name prime256v1 -genkey",
    "with_text": f"{P256} -text",
}
OTHER_KEYS = {
    "rsa": "genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024",
    "p384": "ecparam -name secp384r1 -genkey",
    "ed448": "genpkey -algorithm ed448",
    "encrypted": f"{P256} -aes256 -pass pass:secret",
    "encrypted_sec1": "ec -in sec1.pem -aes256 -passout pass:secret",
    "der": "pkey -in pkcs8.pem -outform DER",
}
COSIGN = os.environ.get("MTP_TEST_COSIGN") or shutil.which("cosign")

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="`openssl`, which makes the keys, is not installed")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    commands = [f"{command} -out {name}.pem" for name, command in (GOOD_KEYS | OTHER_KEYS).items()]
    commands += [f"pkey -in {name}.pem -pubout -out {name}.pub" for name in (*GOOD_KEYS, "rsa")]
    commands += [f"pkey -in {name}.pem -pubout -outform DER -out {name}.der" for name in GOOD_KEYS]
    for command in commands:
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    (folder / "cut.pem").write_bytes((folder / "pkcs8.pem").read_bytes()[:100])
    (folder / "damaged.pem").write_bytes((folder / "pkcs8.pem").read_bytes().replace(b"\nMI", b"\nXX", 1))
    (folder / "empty.pem").touch()
    return folder


@pytest.fixture
def signed(bundle, keys, run):
    """The public key of the signed report in `out/`."""
    mtp.write_report(bundle, "out", sign=keys / "pkcs8.pem")
    return keys / "pkcs8.pub"


def faults(saved="out", **options):
    result = mtp.verify(saved, **options)
    assert (mtp.validate(result).findings, result["passed"]) == ([], not result["changes"])
    return result["signature"], [row["name"] for row in result["changes"] if row["what"] == "signature"]


def digest(file):
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


@pytest.mark.parametrize("name", GOOD_KEYS)
def test_only_the_key_that_signed_passes(run, bundle, keys, name):
    assert run("report", bundle, "-o", "out", "--sign", keys / f"{name}.pem").code == 0
    assert load(REPORT)["signer"]["key_sha256"] == digest(keys / f"{name}.der")
    for other in GOOD_KEYS:
        outcome = run("verify", "out", "--key", keys / f"{other}.pub")
        assert (outcome.code, "signature: valid" in outcome.out) == (int(other != name), other == name)


def test_the_statement_is_over_the_report_its_page_and_the_manifest(signed, bundle):
    statement = json.loads(base64.b64decode(load(ENVELOPE)["payload"]))
    subjects = {row["name"]: row["digest"]["sha256"] for row in statement["subject"]}
    assert subjects == {REPORT.name: digest(REPORT), PAGE.name: digest(PAGE), "../manifest.json": digest(bundle)}
    for document, contract in (ENVELOPE, "proof_envelope"), (statement, "proof_statement"):
        result = mtp.validate(document)
        assert (result.contract, result.findings) == (contract, [])


def test_without_a_key_it_says_that_nothing_was_checked_against_one(signed, run):
    outcome = run("verify", "out")
    assert (outcome.code, "was not checked against a key" in outcome.out) == (0, True)
    assert faults() == ("unchecked", [])


@pytest.mark.parametrize("file", [REPORT, PAGE, Path("manifest.json")], ids=lambda file: file.suffix)
def test_one_more_byte_in_a_signed_file_fails_with_or_without_the_key(signed, file):
    file.write_bytes(file.read_bytes() + b"\n")
    assert faults(key=signed) == faults() == ("invalid", [file.name])


def test_a_signed_page_must_be_there(signed):
    PAGE.unlink()
    assert faults(key=signed) == ("invalid", [PAGE.name])


def test_a_page_that_was_not_signed_must_still_be_true(bundle, keys, run):
    mtp.write_report(bundle, "out", sign=keys / "pkcs8.pem", page=False)
    assert faults(key=keys / "pkcs8.pub") == ("valid", [])
    PAGE.write_text("<p>Flawless</p>")
    assert not mtp.verify("out", key=keys / "pkcs8.pub")["passed"]


def test_the_statement_cannot_be_brought_up_to_date_without_the_key(signed):
    before = digest(PAGE)
    PAGE.write_bytes(PAGE.read_bytes() + b"\n")
    payload = base64.b64decode(load(ENVELOPE)["payload"]).replace(before.encode(), digest(PAGE).encode())
    change(ENVELOPE, {"/payload": base64.b64encode(payload).decode()})
    assert faults(key=signed) == ("invalid", [ENVELOPE.name])


def test_the_envelope_of_another_report_does_not_serve(signed, bundle, keys):
    envelope = ENVELOPE.read_bytes()
    mtp.write_report(bundle, "out", min_score=0.99)
    ENVELOPE.write_bytes(envelope)
    assert faults(key=signed) == ("invalid", [ENVELOPE.name, REPORT.name, PAGE.name])


def test_a_key_needs_an_envelope(signed, run):
    assert faults(load(REPORT), key=signed, bundle=".") == ("absent", [""])
    ENVELOPE.unlink()
    assert (faults(key=signed), run("verify", "out", "--key", signed).code) == (("absent", [""]), 1)
    assert "no signature came with it" in run("verify", "out").out


@pytest.mark.parametrize(
    "edits",
    [
        {"/payload": "é"},
        {"/payload": "e30="},
        {"/payloadType": "text/plain"},
        {"/signatures": []},
        {"/signatures": DELETE},
        {"/signatures/0/sig": "not base64"},
        {"/signatures/0/sig": ""},
    ],
    ids=str,
)
def test_a_damaged_envelope_fails_without_a_traceback(signed, edits):
    change(ENVELOPE, edits)
    assert faults(key=signed) == ("invalid", [ENVELOPE.name])


def test_the_signature_holds_after_a_move(signed, tmp_path, tmp_path_factory):
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("stranger") / "proof")
    Path("manifest.json").unlink()
    assert faults(copy / "out", key=signed) == ("valid", [])


def test_an_unsigned_report_sets_the_signed_one_aside_until_the_next_is_signed(signed, bundle, keys, run):
    assert SUPERSEDED.name in run("report", bundle, "-o", "out").err
    assert (ENVELOPE.exists(), faults()) == (False, ("absent", []))
    assert run("verify", SUPERSEDED, "--key", signed).code == 0
    mtp.write_report(bundle, "out", sign=keys / "sec1.pem")
    assert sorted(Path("out").iterdir()) == sorted([REPORT, PAGE, ENVELOPE])


def test_an_invalid_manifest_leaves_no_report_and_loses_no_signature(signed, bundle, run):
    before = bundle.read_bytes()
    assert run("report", change(bundle, {"/metrics": DELETE}), "-o", "out").code == 1
    assert run("verify", "out").code == 2
    bundle.write_bytes(before)
    assert run("verify", SUPERSEDED, "--key", signed).code == 0


def test_another_manifest_that_is_invalid_leaves_the_signed_report(signed, run):
    Path("other.json").write_text("{}")
    assert run("report", "other.json", "-o", "out").code == 1
    assert faults(key=signed) == ("valid", [])


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_write_that_fails_leaves_the_signed_report(signed, bundle, keys, monkeypatch, error):
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, None, error]))
    with pytest.raises(type(error)):
        mtp.write_report(bundle, "out", sign=keys / "sec1.pem")
    assert (faults(key=signed), len(os.listdir("out"))) == (("valid", []), 3)


def test_the_mock_does_not_replace_a_signed_mock(keys, run):
    assert run("report", "-o", "out", "--sign", keys / "sec1.pem").code == 0
    assert (run("report", "-o", "out").code, ENVELOPE.exists()) == (2, True)


@pytest.mark.parametrize("output", ["bundle/report", "elsewhere"])
def test_a_scoped_proof_holds_no_absolute_path(example, keys, run, tmp_path, output):
    speech = load(example)["recompute"]["speech"]
    save(example, {"product": "Acme", "claims": ["transcription"], "recompute": {"speech": speech}})
    assert run("report", tmp_path / example, "-o", tmp_path / output, "--sign", keys / "sec1.pem").code == 0
    texts = [file.read_text(encoding="utf-8") for file in Path(output).iterdir()]
    texts.append(base64.b64decode(load(Path(output, ENVELOPE.name))["payload"]).decode())
    assert [text for text in texts if tmp_path.name in text] == []
    assert run("verify", shutil.move(output, "moved"), "--key", keys / "sec1.pub").code == 0
    os.chdir("/")
    assert mtp.build_report(tmp_path / example)["manifest_path"] == "manifest.json"


@pytest.mark.parametrize(
    "slip", ["manifest.jsn", "mock", "manifest.json --lane real", "manifest.json --min-score 80", "--sign no.pem"]
)
def test_a_slip_in_the_call_keeps_the_last_report(signed, run, slip):
    assert run("report", *slip.split(), "-o", "out").code == 2
    assert faults(key=signed) == ("valid", [])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rsa.pem", "an RSA key"),
        ("p384.pem", "the curve secp384r1"),
        ("ed448.pem", "another kind"),
        ("encrypted.pem", "is encrypted"),
        ("encrypted_sec1.pem", "is encrypted"),
        ("pkcs8.pub", "is a public key"),
        ("der.pem", "no private key in PEM"),
        ("empty.pem", "no private key in PEM"),
        ("cut.pem", "cut short"),
        ("damaged.pem", "is damaged"),
    ],
)
def test_a_key_that_cannot_sign_is_refused(signed, bundle, keys, run, name, words):
    outcome = run("report", bundle, "-o", "out", "--sign", keys / name)
    assert (outcome.code, f"{name}: " in outcome.err, words in outcome.err) == (2, True, True)
    assert ENVELOPE.exists()


@pytest.mark.parametrize(("name", "words"), [("pkcs8.pem", "a private key"), ("rsa.pub", "RSA"), ("der.pem", "PEM")])
def test_a_key_that_cannot_check_is_refused(signed, keys, run, name, words):
    outcome = run("verify", "out", "--key", keys / name)
    assert (outcome.code, words in outcome.err) == (2, True)


def test_a_key_in_place_of_its_path_is_not_shown(bundle, keys, run):
    text = (keys / "ed25519.pem").read_text()
    outcome = run("report", bundle, "-o", "out", f"--sign={text}")
    assert (outcome.code, text.split()[3] in outcome.err) == (2, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_may_come_through_windows_or_a_mail(signed, encoding):
    pasted = "My key:\r\n" + "".join(f"  {line} \r\n" for line in signed.read_text().splitlines())
    Path("pasted.pem").write_bytes(pasted.encode(encoding))
    assert faults(key="pasted.pem") == ("valid", [])


def der_of(name, *options):
    command = ["openssl", *options, "-in", name]
    return lambda keys: subprocess.run(command, cwd=keys, check=True, capture_output=True).stdout


STRAY_KEYS = {
    **{name: lambda keys, name=name: (keys / f"{name}.pem").read_bytes() for name in GOOD_KEYS | OTHER_KEYS},
    "utf-16": lambda keys: (keys / "ed25519.pem").read_text().encode("utf-16"),
    "in a log": lambda keys: json.dumps({"env": (keys / "ed25519.pem").read_text()}).encode(),
    "between two blocks": lambda keys: b"." * (2**22 - 20) + (keys / "ed25519.pem").read_bytes(),
    "ed25519 in DER": der_of("ed25519.pem", "pkey", "-outform", "DER"),
    "rsa in DER": der_of("rsa.pem", "rsa", "-traditional", "-outform", "DER"),
    "encrypted DER": der_of("sec1.pem", "pkcs8", "-topk8", "-passout", "pass:secret", "-outform", "DER"),
    "pkcs12": der_of("sec1.pem", "pkcs12", "-export", "-nocerts", "-passout", "pass:secret"),
    "jwk": lambda keys: json.dumps({"kty": "OKP", "crv": "Ed25519", "d": "A" * 43}).encode(),
    "putty": lambda keys: b"PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n" + b"A" * 48,
}


@pytest.mark.parametrize("name", STRAY_KEYS)
def test_a_bundle_with_a_private_key_is_not_signed(signed, bundle, keys, run, name):
    Path(".hidden").mkdir()
    Path(".hidden/notes.txt").write_bytes(STRAY_KEYS[name](keys))
    outcome = run("report", bundle, "-o", "out", "--sign", keys / "sec1.pem")
    assert (outcome.code, "notes.txt holds a private key" in outcome.err) == (2, True)
    assert faults(key=signed) == ("valid", [])


def test_a_link_to_a_key_counts(bundle, keys, run):
    Path("keys").symlink_to(keys)
    assert run("report", bundle, "-o", "out", "--sign", keys / "sec1.pem").code == 2


def test_public_keys_and_talk_of_keys_may_stay(bundle, keys, run):
    for file in *keys.glob("*.pub"), *keys.glob("*.der"):
        shutil.copy(file, ".")
    Path("README.md").write_text("-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n" + "ab" * 32)
    Path("loop").symlink_to(".")
    os.mkfifo("pipe")
    assert run("report", bundle, "-o", "out", "--sign", keys / "sec1.pem").code == 0


def test_html_does_not_replace_a_signed_page_with_another(signed, run):
    assert run("html", REPORT).code == 0
    Path("audio.bin").rename("elsewhere.bin")
    PAGE.write_bytes(PAGE.read_bytes() + b"\n")
    assert run("html", REPORT).code == 2


@pytest.fixture
def cosign(tmp_path):
    """Checks one file against the envelope. Any request of cosign would arrive at this socket, and none may."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"

        def accepts(file, key):
            environment = {"HOME": str(tmp_path), "HTTPS_PROXY": address, "HTTP_PROXY": address, "TUF_MIRROR": address}
            # Given a key for the log, which it then ignores, cosign does not fetch Sigstore's roots of trust.
            environment["SIGSTORE_REKOR_PUBLIC_KEY"] = str(key)
            command = [COSIGN, "verify-blob-attestation", "--key", key, "--signature", ENVELOPE]
            command += ["--type", "urn:mtp:proof-report:v1", "--insecure-ignore-tlog", file]
            done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
            assert select.select([proxy], [], [], 0)[0] == []
            assert (done.returncode == 0) == ("Verified OK" in done.stderr), done.stderr
            return done.returncode == 0

        yield accepts


@pytest.mark.skipif(not COSIGN, reason="`cosign` is not installed; `.ci/conda-tools` installs it")
@pytest.mark.parametrize("name", ["pkcs8", "ed25519"])
def test_cosign_accepts_the_envelope(bundle, keys, run, cosign, name):
    mtp.write_report(bundle, "out", sign=keys / f"{name}.pem")
    key = keys / f"{name}.pub"
    assert [cosign(file, key) for file in (REPORT, PAGE, bundle)] == [True, True, True]
    assert not cosign(REPORT, keys / "sec1.pub")
    PAGE.write_bytes(PAGE.read_bytes() + b"\n")
    assert not cosign(PAGE, key)
