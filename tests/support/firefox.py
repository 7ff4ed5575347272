"""A stock Firefox, driven by Marionette, whose protocol is JSON with its length in front."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from harness import unavailable, wait_for

# Marionette switches off updates and telemetry itself. With no name resolved, nothing else can leave the machine.
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.startup.page": 0,
    "browser.newtabpage.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.call("NewSession", timeouts={"implicit": 30_000})

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])

    def wait_until(self, expression):
        wait_for(lambda: self.evaluate(expression), 30)

    def click(self, selector):
        (element,) = self.call("FindElement", using="css selector", value=selector).values()
        self.call("ElementClick", id=element)

    def press(self, *keys):
        actions = [{"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def launched(profile):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        unavailable("this test needs Firefox on the path")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    # A release build honours the address of its remote settings only when it is kept from the network.
    env = os.environ | {"HOME": str(profile), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "MOZ_CRASHREPORTER_DISABLE": "1"}
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile, "about:blank"]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            stated = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: stated.exists() and stated.read_text(), 120))
            with socket.create_connection(("127.0.0.1", port), 120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
