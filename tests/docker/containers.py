"""Compose's services, each run from the image in Linux namespaces much as Docker would run it."""

import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psutil
from harness import wait_for
from image import ENVIRONMENT

_HOST, _CONTAINER = "192.0.2.1", "192.0.2.2"
_DOCKERS_CAPABILITIES = (
    "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service,+net_raw,+sys_chroot,"
    "+mknod,+audit_write,+setfcap"
)
_START = """
set -e; image=$1 layer=$2 root=$2/root; hostname $3; shift 3
mount -t overlay -o "lowerdir=$image,upperdir=$layer/upper,workdir=$layer/work" none "$root"
mount --rbind /dev "$root/dev"; mount -t proc none "$root/proc"
while [ "$1" != -- ]; do mkdir -p "$root$2"; mount --bind -o $3 "$1" "$root$2"; shift 3; done; shift
exec chroot "$root" "$@"
"""


class Containers(ExitStack):
    """From `up` to `down`. All share one network, whose only neighbour is a namespace that plays Docker's host."""

    def __init__(self, image, services, folder):
        super().__init__()
        self._image, self._services, self._folder = image, services, folder
        self._hostname = secrets.token_hex(6)
        self._running = {}

    def up(self):
        self._host, self._network = self._new_network(), self._new_network()
        self._ip(self._host, f"link add eth0 type veth peer name eth0 netns {self._network}")
        for pid, address in [(self._host, _HOST), (self._network, _CONTAINER)]:
            self._ip(pid, f"address add {address}/24 dev eth0\nlink set eth0 up\nlink set lo up")
        for name, service in self._services.items():
            if not service.get("profiles"):
                self._bring_up(name)
        for name in self._running:
            self._await_health(name)

    def run(self, name, *command):
        """`docker compose run`"""
        process = self._start(name, command, subprocess.PIPE)
        output = process.communicate(timeout=1800)[0]
        assert process.returncode == 0, output
        return output

    def exec(self, name, *command):
        """`docker compose exec`"""
        enter = ["nsenter", f"--target={self._init(name).pid}", "--net", "--mount", "--uts", "--pid", "--root", "--wd"]
        return subprocess.run([*enter, *self._environment(name), *command], capture_output=True, text=True)

    def stop(self, name, seconds):
        self._init(name).terminate()
        return self._running.pop(name).wait(seconds)

    def log(self, name):
        return (self._folder / f"{name}.log").read_text()

    def page(self, port, path=""):
        """Docker passes a published port on to the container's own address."""
        curl = ["curl", "--silent", "--fail", "--globoff", "--noproxy", "*", f"http://{_CONTAINER}:{port}/{path}"]
        return subprocess.check_output(["nsenter", f"--target={self._host}", "--net", *curl], text=True)

    def _bring_up(self, name):
        for other, wait in self._services[name].get("depends_on", {}).items():
            self._bring_up(other)
            if wait["condition"] == "service_healthy":
                self._await_health(other)
        if name not in self._running:
            with (self._folder / f"{name}.log").open("a") as log:
                self._running[name] = self._start(name, self._services[name].get("command") or self._image.command, log)
            wait_for(lambda: [each for each in psutil.Process(self._running[name].pid).children() if each.children()])
            wait_for(lambda: self._init(name).name() == "tini")

    def _await_health(self, name):
        def is_healthy():
            assert self._running[name].poll() is None, self.log(name)
            return self.exec(name, *self._services[name]["healthcheck"]["test"][1:]).returncode == 0

        wait_for(is_healthy, 600, pause=2)

    def _start(self, name, command, output):
        layer = self._folder / f"{name}-{secrets.token_hex(4)}"
        for folder in ("upper/etc", "work", "root"):
            (layer / folder).mkdir(parents=True)
        (layer / "upper/etc/hosts").write_text(f"127.0.0.1 localhost\n{_CONTAINER} {self._hostname}\n")
        (layer / "upper/etc/resolv.conf").touch()
        mounts = [word for volume in self._services[name]["volumes"] for word in self._mount(volume)]
        unshare = ["unshare", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"]
        start = ["sh", "-c", _START, "start", self._image.root, layer, self._hostname, *mounts, "--"]
        confined = [*self._environment(name), "setpriv", f"--bounding-set={_DOCKERS_CAPABILITIES}", "tini", "--"]
        words = ["nsenter", f"--target={self._network}", "--net", *unshare, *start, *confined]
        process = subprocess.Popen(
            [*words, *self._image.entrypoint, *command],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def _mount(self, volume):
        source = Path(volume["source"]) if volume["type"] == "bind" else self._folder / f"volume-{volume['source']}"
        if not source.exists():
            # A new volume starts with what the image has there.
            first = self._image.root / volume["target"].lstrip("/")
            subprocess.run(["cp", "--archive", first, source], check=True) if first.exists() else source.mkdir()
        return [source, volume["target"], "ro" if volume.get("read_only") else "rw"]

    def _environment(self, name):
        variables = ENVIRONMENT | {"HOSTNAME": self._hostname} | self._services[name].get("environment", {})
        return ["env", "-i", f"--chdir={self._image.workdir}", *(f"{key}={value}" for key, value in variables.items())]

    def _init(self, name):
        return psutil.Process(self._running[name].pid).children()[0]

    def _new_network(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = self.enter_context(subprocess.Popen(["unshare", "--net", "sh", "-c", "echo up; exec cat"], **pipes))
        assert holder.stdout.readline() == b"up\n"
        return holder.pid

    def _ip(self, pid, commands):
        command = ["nsenter", f"--target={pid}", "--net", "ip", "-batch", "-"]
        subprocess.run(command, input=f"{commands}\n", text=True, check=True)
