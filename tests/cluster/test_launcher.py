"""The launcher, against real daemons."""

import os
import re
import signal
import socket
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import psutil
import pytest
from harness import LAUNCHER


def run(env, *command, stdin=""):
    return subprocess.run(command, env=env, input=stdin, capture_output=True, text=True, timeout=300)


def output(env, *command, stdin=""):
    result = run(env, *command, stdin=stdin)
    assert result.returncode == 0, result.stderr
    return result.stdout


def daemons(env):
    return {name: int(pid) for name, pid in re.findall(r"(\w+): running, pid (\d+)", output(env, LAUNCHER, "status"))}


def settings(env):
    files = Path(env["HADOOP_CONF_DIR"]).glob("*-site.xml")
    return {item.findtext("name"): item.findtext("value") for file in files for item in ET.parse(file).getroot()}


def test_clients_find_literal_addresses_shifted_by_the_offset(cluster):
    offset, found = int(cluster["IMPROBABLE_CLUSTER_PORT_OFFSET"]), settings(cluster)
    assert found["fs.defaultFS"] == f"hdfs://127.0.0.1:{8020 + offset}"
    assert found["yarn.resourcemanager.address"] == f"127.0.0.1:{8032 + offset}"
    assert found["yarn.resourcemanager.webapp.address"] == f"127.0.0.1:{8088 + offset}"
    assert Path(cluster["HADOOP_HOME"], "share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar").is_file()


def test_daemons_listen_on_loopback_except_for_the_shuffle(cluster):
    pids = daemons(cluster).values()
    assert len(pids) == 5
    sockets = [item for pid in pids for item in psutil.Process(pid).net_connections("tcp")]
    exposed = {item.laddr.port for item in sockets if item.status == "LISTEN" and item.laddr.ip != "127.0.0.1"}
    assert exposed == {int(settings(cluster)["mapreduce.shuffle.port"])}


def test_starting_again_changes_nothing(cluster):
    before = daemons(cluster)
    output(cluster, LAUNCHER, "start")
    assert daemons(cluster) == before


def test_data_survives_a_stop_and_a_crash(cluster):
    output(cluster, "hadoop", "fs", "-put", "-f", "-", "/survivor", stdin="still here\n")
    try:
        output(cluster, LAUNCHER, "stop")
        stopped = run(cluster, LAUNCHER, "status")
        assert (stopped.returncode, stopped.stdout.count(": stopped")) == (3, 5)
    finally:
        output(cluster, LAUNCHER, "start")
    namenode = daemons(cluster)["namenode"]
    os.kill(namenode, signal.SIGKILL)
    psutil.wait_procs([process for process in psutil.process_iter() if process.pid == namenode], timeout=5)
    output(cluster, LAUNCHER, "start")
    assert output(cluster, "hadoop", "fs", "-cat", "/survivor") == "still here\n"


def test_a_taken_port_is_named(cluster, tmp_path):
    offset = int(cluster["IMPROBABLE_CLUSTER_PORT_OFFSET"]) + 100
    second = cluster | {"IMPROBABLE_CLUSTER_DIR": str(tmp_path), "IMPROBABLE_CLUSTER_PORT_OFFSET": str(offset)}
    with socket.create_server(("127.0.0.1", 8020 + offset)):
        result = run(second, LAUNCHER, "start")
    assert result.returncode == 1
    assert f"port {8020 + offset} is taken" in result.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("JAVA_HOME", "/no/java/here"),
        ("IMPROBABLE_CLUSTER_PORT_OFFSET", "-5"),
        ("IMPROBABLE_CLUSTER_BIND", "everywhere"),
        ("IMPROBABLE_CLUSTER_DIR", "two words"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    result = run(os.environ | {name: value}, LAUNCHER, "fetch")
    assert result.returncode == 1
    assert name in result.stderr
    assert value in result.stderr
