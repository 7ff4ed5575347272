"""From the root of an hdfs:// URL to a client of the NameNode that Hadoop's own client would talk to."""

import json
import os
import queue
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import hdfs_native
from hdfs_native.error import HdfsError

from improbable.storage.hadoop_settings import read_site

_DEFAULT_PORT = 8020
_SECONDS_TO_ANSWER, _SECONDS_TO_FAIL_OVER = 20, 120
_SETTINGS_VARIABLE = "IMPROBABLE_HDFS_SETTINGS"
# What hdfs-native reads.
_CLIENT_SETTINGS = (
    "fs.defaultFS",
    "fs.permissions.umask-mode",
    "dfs.blocksize",
    "dfs.client.",
    "dfs.data.transfer.protection",
    "dfs.ha.namenodes.",
    "dfs.namenode.kerberos.principal",
    "dfs.namenode.rpc-address.",
    "dfs.replication",
    "hadoop.rpc.protection",
    "hadoop.security.authentication",
    "hadoop.security.key.provider.path",
    "hadoop.security.token.service.use_ip",
    "ipc.client.",
)


def client_settings() -> dict[str, str]:
    """The site's, or in a task the driver's, since a node's own files may differ or be out of reach."""
    if sent := os.environ.get(_SETTINGS_VARIABLE):
        return json.loads(bytes.fromhex(sent))
    return {name: value for name, value in read_site("core", "hdfs").items() if name.startswith(_CLIENT_SETTINGS)}


def task_environment() -> dict[str, str]:
    # Hadoop Streaming cuts a variable's value at the first blank.
    return {_SETTINGS_VARIABLE: json.dumps(client_settings()).encode().hex()}


def open_client(root: str, settings: dict[str, str]) -> hdfs_native.Client:
    """Raises OSError if no NameNode answers. Once one has, the client waits patiently through a failover."""
    # A container usually runs as the NodeManager's user, and should act as whoever submitted the job.
    if submitter := os.environ.get("mapreduce_job_user_name"):  # noqa: SIM112
        os.environ["HADOOP_USER_NAME"] = submitter
    url = urlsplit(settings.get("fs.defaultFS", "") if root == "hdfs://" else root)
    if url.scheme != "hdfs" or not url.hostname:
        raise OSError(f"fs.defaultFS is {settings.get('fs.defaultFS', 'not set')}, so the URL needs a host")
    key = f"dfs.ha.namenodes.{url.netloc}"
    if key not in settings:
        address = url.netloc if ":" in url.netloc else f"{url.netloc}:{_DEFAULT_PORT}"
        # A user wants to hear at once that it is down, whereas a task should wait for it to come back.
        if not submitter:
            _find_active(address, {address: settings})
        return _client(address, settings)
    # The client would wait minutes on a NameNode that hangs, so ask them all at once and put the active one first.
    names = [name.strip() for name in settings[key].split(",")]
    first = _find_active(url.netloc, {name: settings | {key: name} for name in names})
    order = ",".join(sorted(names, key=lambda name: name != first))
    return _client(url.netloc, settings | {key: order, f"dfs.client.failover.random.order.{url.netloc}": "false"})


def _client(authority: str, settings: dict[str, str]) -> hdfs_native.Client:
    return hdfs_native.Client(f"hdfs://{authority}", settings, config_dir=os.devnull)


def _find_active(authority: str, candidates: dict[str, dict[str, str]]) -> str:
    """The name of the NameNode that serves. One on standby is asked again, since they may be failing over."""
    replies: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()

    def ask(name: str, pause: float) -> None:
        time.sleep(pause)
        try:
            _client(authority, candidates[name] | {"dfs.client.failover.max.attempts": "0"}).get_file_info("/")
            replies.put((name, ""))
        except (HdfsError, OSError, ValueError) as error:
            replies.put((name, str(error)))

    for name in candidates:
        threading.Thread(target=ask, args=[name, 0], daemon=True).start()
    problems = dict.fromkeys(candidates, "no reply")
    started, timeout, unanswered = time.monotonic(), _SECONDS_TO_ANSWER, len(candidates)
    with suppress(queue.Empty):
        while unanswered:
            name, problem = replies.get(timeout=max(started + timeout - time.monotonic(), 0))
            if not problem:
                return name
            if "StandbyException" in problem:
                problems[name], timeout = "on standby", _SECONDS_TO_FAIL_OVER
                threading.Thread(target=ask, args=[name, 1], daemon=True).start()
            else:
                problems[name], unanswered = problem.splitlines()[0][:200], unanswered - 1
    raise OSError("; ".join(f"{name}: {problem}" for name, problem in problems.items()))
