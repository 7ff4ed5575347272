"""Several Linux hosts on one machine, each with its own network, processes, users and disk, and no way out."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
from harness import wait_for

USERS = {"root": 0, "hdfs": 61001, "yarn": 61002, "mapred": 61003, "analyst": 61004}
_SYSTEM = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    *Path("/etc").glob("java*"),
]
# The host lives until its standard input closes, so it cannot outlive the test.
_BOOT = """
set -e
root=$1; hostname $2; ip link set lo up; shift 2
mount --bind "$root" "$root"
for path; do
    case $path in
        -*) mount -t tmpfs -o ro none "$root${path#-}" ;;
        *) mount --bind -o ro "$path" "$root$path" ;;
    esac
done
mount --rbind /dev "$root/dev"
mount -t proc none "$root/proc"
exec chroot "$root" bash -c 'echo up; read'
"""


class Host:
    def __init__(self, disk, etc, visible, hidden):
        """Of this machine's files it sees, read-only, the system's and those in `visible`, less those in `hidden`."""
        self.name, self.disk = disk.name, disk
        mounted = sorted({Path(path) for path in [*_SYSTEM, *visible] if Path(path).exists()})
        for folder in ["etc", "dev", "proc", "tmp", "data"]:
            (disk / folder).mkdir(parents=True)
        for path in mounted:
            self.path(path).parent.mkdir(parents=True, exist_ok=True)
            self.path(path).mkdir(exist_ok=True) if path.is_dir() else self.path(path).touch()
        for name, text in etc.items():
            (disk / "etc" / name).write_text(text)
        for path in [disk, *disk.rglob("*")]:
            path.chmod(0o1777 if path in (disk / "tmp", disk / "data") else 0o755)
        unshare = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"]
        mounts = [*mounted, *(f"-{path}" for path in hidden if Path(path).exists())]
        self._power = subprocess.Popen(
            [*unshare, "bash", "-c", _BOOT, "boot", disk, self.name, *mounts],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._power.stdout.readline() == b"up\n", f"{self.name} did not start"
        self.pid = psutil.Process(self._power.pid).children()[0].pid
        # Keeps the host's address alive after `crash`, so that calls to it are refused rather than timed out.
        self._network = os.open(f"/proc/{self.pid}/ns/net", os.O_RDONLY)
        self._launched = []

    def path(self, inside):
        return self.disk / str(inside).lstrip("/")

    def ip(self, *commands):
        subprocess.run(
            ["nsenter", f"--target={self.pid}", "--net", "ip", "-batch", "-"],
            input="\n".join(commands) + "\n",
            text=True,
            check=True,
        )

    def start(self, user, *command, env=None, **popen):
        enter = ["nsenter", f"--target={self.pid}", "--net", "--mount", "--uts", "--ipc", "--pid", "--root", "--wd"]
        enter += [f"--setuid={USERS[user]}", f"--setgid={USERS[user]}"]
        variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"} | (env or {})
        clean = ["env", "-i", "--chdir=/tmp", *(f"{name}={value}" for name, value in variables.items())]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._launched.append(subprocess.Popen([*enter, *clean, *map(str, command)], process_group=0, **pipes | popen))
        return self._launched[-1]

    def run(self, user, *command, status=0, **options):
        return finish(self.start(user, *command, **options), status)

    def command_lines(self, containing):
        found = []
        for path in Path(f"/proc/{self.pid}/root/proc").glob("[0-9]*"):
            with suppress(OSError):
                found.append((path / "cmdline").read_text().replace("\0", " "))
        return [line for line in found if containing in line]

    def has_connected(self, user):
        sockets = Path(f"/proc/{self.pid}/net/tcp").read_text().splitlines()[1:]
        return any(line.split()[7] == str(USERS[user]) for line in sockets)

    def crash(self):
        """Every process dies at once."""
        self._power.stdin.close()
        for process in self._launched:
            # nsenter stops itself when its child is stopped.
            process.send_signal(signal.SIGCONT)
        for process in [*self._launched, self._power]:
            process.wait()

    def remove(self):
        """Only its logs are kept."""
        self.crash()
        os.close(self._network)
        for user in USERS:
            shutil.rmtree(self.disk / "data" / user, ignore_errors=True)


def wait_patiently(condition, pause=0.2):
    """Other tests' JVMs may share the cores."""
    return wait_for(condition, 600, pause)


def finish(process, status=0, seconds=1500):
    stdout, stderr = process.communicate(timeout=seconds)
    assert status is None or process.returncode == status, f"{stdout}\n{stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def address(number):
    # This range is reserved for examples, and no host has a route beyond it.
    return f"192.0.2.{number + 1}"


def etc_for(names):
    return {
        "hosts": "127.0.0.1 localhost\n" + "".join(f"{address(n)} {name}\n" for n, name in enumerate(names)),
        "passwd": "".join(f"{user}:x:{uid}:{uid}::/tmp:/bin/sh\n" for user, uid in USERS.items()),
        "group": "".join(f"{user}:x:{uid}:\n" for user, uid in USERS.items()),
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    }


def wire(first, *others):
    """The bridge is inside the first host."""
    first.ip("link add hub type bridge", f"address add {address(0)}/24 dev hub", "link set hub up")
    for number, host in enumerate(others, 1):
        first.ip(f"link add to{number} type veth peer name eth0 netns {host.pid}", f"link set to{number} master hub up")
        host.ip(f"address add {address(number)}/24 dev eth0", "link set eth0 up")
