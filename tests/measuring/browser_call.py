"""A real WebRTC call between two pages of headless Chromium, over a link on loopback that can lose packets."""

import json
import random
import select
import shutil
import socket
import threading
from contextlib import contextmanager

LOOPBACK = "127.0.0.1"
FLAGS = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    "--allow-loopback-in-peer-connection",
    "--autoplay-policy=no-user-gesture-required",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
# A page that may use the camera gets plain addresses as candidates, so nothing is announced by mDNS.
OPEN = """async sendsMedia => {
    const media = await navigator.mediaDevices.getUserMedia({audio: true, video: {width: 160, height: 120}});
    window.connection = new RTCPeerConnection({iceServers: [], bundlePolicy: "max-bundle"});
    if (sendsMedia) media.getTracks().forEach(track => connection.addTrack(track, media));
    connection.ontrack = event => Object.assign(document.querySelector("video"), {srcObject: event.streams[0]});
}"""
DESCRIBE = """async offer => {
    if (offer) await connection.setRemoteDescription({type: "offer", sdp: offer});
    const port = new Promise(resolve => connection.onicecandidate = ({candidate}) => {
        if (candidate?.address === "127.0.0.1" && candidate.protocol === "udp") resolve(candidate.port);
    });
    const description = await (offer ? connection.createAnswer() : connection.createOffer());
    await connection.setLocalDescription(description);
    return [description.sdp, await port];
}"""
CONNECT = """async ([answer, port]) => {
    if (answer) await connection.setRemoteDescription({type: "answer", sdp: answer});
    await connection.addIceCandidate({sdpMLineIndex: 0, candidate: `candidate:1 1 udp 1 127.0.0.1 ${port} typ host`});
}"""
DETACH = """() => {
    window.tracks = connection.getSenders().map(sender => sender.track);
    return Promise.all(connection.getSenders().map(sender => sender.replaceTrack(null)));
}"""
ATTACH = "() => Promise.all(connection.getSenders().map((sender, n) => sender.replaceTrack(tracks[n])))"
REPORT = "async () => [...(await connection.getStats()).values()]"


class Link:
    """Forwards UDP between two ports of loopback. It drops the share `loss` of the caller's RTP packets."""

    def __init__(self, caller_port, callee_port):
        self.loss = 0
        self.dropped = self.forwarded = 0
        self._ends = (LOOPBACK, caller_port), (LOOPBACK, callee_port)
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, 0))
        self.port = self._socket.getsockname()[1]
        self._chance = random.Random(0)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._forward)
        self._thread.start()

    def close(self):
        self._closed.set()
        self._thread.join()
        self._socket.close()

    def _forward(self):
        caller, callee = self._ends
        while not self._closed.is_set():
            if not select.select([self._socket], [], [], 0.05)[0]:
                continue
            packet, sender = self._socket.recvfrom(65_536)
            if sender == callee:
                self._socket.sendto(packet, caller)
            elif sender == caller and not self._drops(packet):
                self._socket.sendto(packet, callee)

    def _drops(self, packet):
        # RFC 7983 and RFC 5761 tell RTP from STUN, DTLS and RTCP by the first two bytes.
        if not 128 <= packet[0] < 192 or 192 <= packet[1] < 224:
            return False
        if self._chance.random() < self.loss:
            self.dropped += 1
            return True
        self.forwarded += 1
        return False


class Call:
    """The caller sends sound and video to the callee. `reports` has what each page's `getStats()` gave."""

    def __init__(self, context, folder):
        self.internals = context.new_page()
        self.internals.goto("chrome://webrtc-internals")
        self.pages = {}
        for name in "caller", "callee":
            (folder / f"{name}.html").write_text("<video autoplay></video>")
            self.pages[name] = context.new_page()
            self.pages[name].goto((folder / f"{name}.html").as_uri())
            self.pages[name].evaluate(OPEN, name == "caller")
        self.reports = {name: [] for name in self.pages}
        self._offer, caller_port = self.pages["caller"].evaluate(DESCRIBE)
        self._answer, callee_port = self.pages["callee"].evaluate(DESCRIBE, self._offer)
        self.link = Link(caller_port, callee_port)

    def connect(self):
        self.pages["caller"].evaluate(CONNECT, [self._answer, self.link.port])
        self.pages["callee"].evaluate(CONNECT, [None, self.link.port])
        self.pages["callee"].wait_for_function("document.querySelector('video').currentTime > 0", polling=100)

    def talk(self, seconds, loss=0):
        self.link.loss = loss
        for _ in range(2 * seconds):
            self.pages["callee"].wait_for_timeout(500)
            for name, page in self.pages.items():
                self.reports[name].append(page.evaluate(REPORT))

    def turn_off(self, seconds):
        """The caller detaches its microphone and its camera for a while."""
        self.pages["caller"].evaluate(DETACH)
        self.talk(seconds)
        self.pages["caller"].evaluate(ATTACH)

    def save_log(self, name, path):
        path.write_text("".join(json.dumps(report) + "\n" for report in self.reports[name]))
        return path

    def save_dump(self, button, folder):
        """Press a download button of chrome://webrtc-internals."""
        with self.internals.expect_download() as download:
            self.internals.locator(button).dispatch_event("click")
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path


@contextmanager
def browser_call(driver, folder):
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
    try:
        call = Call(browser.new_context(), folder)
        try:
            call.connect()
            yield call
        finally:
            call.link.close()
    finally:
        browser.close()
