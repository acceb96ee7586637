"""Headless Chromium, driven with real mouse and key events through the DevTools pipe."""

import fcntl
import json
import os
import select
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,1200"
)


class ProtocolError(Exception):
    pass


class Browser:
    def __init__(self, requests, replies):
        self.requests, self.replies, self.pending, self.events, self.session = requests, replies, b"", [], {}
        target = self.ask("Target.createTarget", url="about:blank")
        self.session = self.ask("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.ask(f"{domain}.enable")

    def message(self):
        while b"\0" not in self.pending:
            assert select.select([self.replies], [], [], 180)[0], "Chromium does not answer"
            chunk = os.read(self.replies, 1 << 16)
            assert chunk, "Chromium has quit"
            self.pending += chunk
        first, _, self.pending = self.pending.partition(b"\0")
        return json.loads(first)

    def ask(self, method, **params):
        os.write(
            self.requests, json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0"
        )
        while "id" not in (reply := self.message()):
            self.events.append(reply)
        if "error" in reply:
            raise ProtocolError(reply["error"])
        return reply["result"]

    def heard(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events.clear()
        self.ask("Page.navigate", url="about:blank")
        self.ask("Page.navigate", url=path.as_uri())
        self.wait_for(path)

    def wait_for(self, path):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            with suppress(ProtocolError):  # the page that was asked has just been replaced
                if self.value(f"location.href === {json.dumps(path.as_uri())} && document.readyState === 'complete'"):
                    return
        raise TimeoutError(f"{path} does not load")

    def value(self, expression):
        return self.ask("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def node(self, species):
        """Return an expression for a species' box."""
        test = f"node.dataset.id === {json.dumps(species)} && node.checkVisibility()"
        return f"[...document.querySelectorAll('.species')].find(node => {test})"

    def click(self, element):
        self.value(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{element}.getBoundingClientRect().toJSON()")
        at = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.ask("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

    def slide_to(self, position):
        self.value("document.querySelector('input[type=range]').focus()")
        for key, code in [("Home", 36), *[("ArrowRight", 39)] * position]:
            self.ask("Input.dispatchKeyEvent", type="rawKeyDown", key=key, windowsVirtualKeyCode=code)

    def texts(self, selector):
        """Return the text of each element that can be seen."""
        seen = f"[...document.querySelectorAll({json.dumps(selector)})].filter(each => each.checkVisibility())"
        return self.value(f"{seen}.map(each => each.textContent)")

    @contextmanager
    def screen(self, width, height, media="screen"):
        self.ask("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.ask("Emulation.setEmulatedMedia", media=media)
        try:
            yield
        finally:
            self.ask("Emulation.clearDeviceMetricsOverride")
            self.ask("Emulation.setEmulatedMedia", media="")

    def box(self, species, attribute):
        return self.value(f"{self.node(species)}.querySelector('rect').getAttribute('{attribute}')")

    def assert_quiet(self, path):
        asked = {event["request"]["url"] for event in self.heard("Network.requestWillBeSent")}
        assert {url for url in asked if not url.startswith("data:")} == {path.as_uri()}
        assert not self.heard("Runtime.exceptionThrown") + self.heard("Log.entryAdded")


@contextmanager
def started(profile):
    (inward, requests), (replies, outward) = os.pipe(), os.pipe()
    theirs = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (inward, outward)]
    flags = [*FLAGS.split(), f"--user-data-dir={profile}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["bash", "-c", 'exec "$@" 3<&{} 4>&{}'.format(*theirs), "bash", CHROMIUM, *flags]
    with subprocess.Popen(command, pass_fds=theirs, stderr=subprocess.DEVNULL) as process:
        for end in (inward, outward, *theirs):
            os.close(end)
        try:
            yield Browser(requests, replies)
        finally:
            process.terminate()
            os.close(requests)
            os.close(replies)
