"""A Hadoop cluster as an administrator might have set it up, with none of the bundled one's conveniences.

Each daemon has its service user, and `analyst` runs the driver on the master. The nodes have Java and a bare Python.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import xml.etree.ElementTree as ET
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import BIN, LAUNCHER, ROOT, unavailable, wait_for
from hosts import Host, etc_for, wire

PYTHON = Path(sys.executable).resolve()
ARCHIVE = "/tmp/libraries.tar.gz"
_DAEMONS = {
    "namenode": ("hdfs", "hdfs.server.namenode.NameNode"),
    "datanode": ("hdfs", "hdfs.server.datanode.DataNode"),
    "resourcemanager": ("yarn", "yarn.server.resourcemanager.ResourceManager"),
    "nodemanager": ("yarn", "yarn.server.nodemanager.NodeManager"),
    "historyserver": ("mapred", "mapreduce.v2.hs.JobHistoryServer"),
}
# Laid over the bundled cluster's short waits.
_SETTINGS = {
    "core": {
        "site.master": "master",
        "fs.defaultFS": "hdfs://${site.master}",
        "fs.permissions.umask-mode": "077",
        "hadoop.tmp.dir": "/data/${user.name}",
    },
    "hdfs": {"dfs.permissions.enabled": "true"},
    "yarn": {
        "yarn.resourcemanager.hostname": "master",
        "yarn.resourcemanager.connect.max-wait.ms": 60_000,
        "yarn.nodemanager.log-dirs": "/data/userlogs",
        "yarn.nodemanager.resource.memory-mb": 6144,
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 250,
        "yarn.nm.liveness-monitor.expiry-interval-ms": 20_000,
        "yarn.client.nodemanager-connect.max-wait-ms": 2000,
        "yarn.client.nodemanager-connect.retry-interval-ms": 500,
    },
    "mapred": {
        "mapreduce.jobhistory.address": "master:10020",
        "yarn.app.mapreduce.am.staging-dir": "/user",
        "mapreduce.client.submit.file.replication": 2,
        "mapreduce.map.memory.mb": 6144,
        "mapreduce.reduce.memory.mb": 6144,
        "mapreduce.map.java.opts": "-Xms4915m -Xmx4915m -Dsite.flag=kept",
        "mapreduce.reduce.java.opts": "-Xms4915m -Xmx4915m -Dsite.flag=kept",
        "mapreduce.task.io.sort.mb": 1024,
        "yarn.app.mapreduce.am.resource.mb": 3072,
        "yarn.app.mapreduce.am.command-opts": "-Xmx2458m -Dsite.flag=kept",
    },
}


def require(*commands):
    if os.geteuid():
        pytest.skip("making network namespaces needs root")
    for command in ["java", "curl", "ip", "unshare", "nsenter", *commands]:
        if not shutil.which(command):
            unavailable(f"this cluster needs the command `{command}`")


class Site(ExitStack):
    def __init__(self, folder, nodes, settings=None, etc=None):
        super().__init__()
        self._folder, self._names = folder, ["master", *(f"node{number + 1}" for number in range(nodes))]
        self._etc = etc_for(self._names) | (etc or {})
        self._settings = {name: values | (settings or {}).get(name, {}) for name, values in _SETTINGS.items()}
        self._settings["hdfs"]["dfs.replication"] = nodes
        self._home = folder / "hadoop"
        self._conf = self._home / "etc/hadoop"
        self._daemons = {}
        self.env = {"HADOOP_HOME": self._home, "PATH": f"{self._home}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}

    def boot(self):
        """The hosts, with no daemon yet."""
        self._install()
        everywhere = [self._home, self._java["HADOOP_JARS"], self._java["JAVA_HOME"], sys.base_prefix]
        drivers = [ROOT, sys.prefix, *(path for path in sys.path if path.endswith("-packages"))]
        base = sysconfig.get_paths(vars={"base": sys.base_prefix, "platbase": sys.base_prefix})
        not_bare = [base["purelib"], f"{base['stdlib']}/distutils", "/usr/lib/python3/dist-packages"]
        hosts = []
        for name in self._names:
            visible, hidden = (everywhere + drivers, []) if name == "master" else (everywhere, not_bare)
            hosts.append(Host(self._folder / name, self._etc, visible, hidden))
            self.callback(hosts[-1].remove)
        wire(*hosts)
        self.master, *self.nodes = hosts

    def start(self):
        self.java(self.master, "namenode", "-format").wait()
        self.launch(self.master, "namenode")
        self.start_the_rest()

    def start_the_rest(self, namenode_page=9870):
        self.launch(self.master, "resourcemanager")
        for node in self.nodes:
            self.launch(node, "datanode")
            self.launch(node, "nodemanager")
        state = "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
        self.await_page(f"{namenode_page}/{state}", f'"NumLiveDataNodes" : {len(self.nodes)}')
        shared = ["/tmp", "/user", "/user/history"]
        self.run("hdfs", "hadoop", "fs", "-mkdir", "-p", *shared)
        self.run("hdfs", "hadoop", "fs", "-chmod", "1777", *shared)
        self.launch(self.master, "historyserver")
        self.await_page("8088/ws/v1/cluster/metrics", f'"activeNodes":{len(self.nodes)}')
        self.await_page("19888/ws/v1/history/info", "startedOn")

    def java(self, host, daemon, *arguments, name=None):
        user, main = _DAEMONS[daemon]
        jars, log = self._java["HADOOP_JARS"], f"/data/{name or daemon}.log"
        flags = ["-Xmx512m", "-Dlog.target=file", f"-Dlog.file={log}", "-Dhadoop.log.dir=/data"]
        flags += [*self._java["HADOOP_JVM_FLAGS"].split(), "-cp", f"{jars}/lib/*:{self._conf}:{jars}/pages"]
        env = self.env | {"JAVA_HOME": self._java["JAVA_HOME"], "HADOOP_CONF_DIR": self._conf}
        command = [f"{self._java['JAVA_HOME']}/bin/java", *flags, f"org.apache.hadoop.{main}", *arguments]
        with host.path(f"{log}.out").open("a") as out:
            return host.start(user, *command, env=env, stdout=out, stderr=out, umask=0o022)

    def launch(self, host, daemon, *arguments, name=None):
        self._daemons[host.path(f"/data/{name or daemon}.log")] = self.java(host, daemon, *arguments, name=name)

    def await_page(self, page, text):
        def shown():
            for log, daemon in self._daemons.items():
                assert daemon.poll() is None, f"{log}:\n{log.read_text()[-3000:]}"
            return text in self.page(page)

        wait_for(shown, 600, pause=1)

    def page(self, page):
        return self.master.run("root", "curl", "--silent", "--max-time", 30, f"master:{page}", status=None).stdout

    def run(self, user, *command, **options):
        return self.master.run(user, *command, env=self.env, umask=0o077, **options)

    def python(self, script, *arguments, user="analyst"):
        return self.run(user, sys.executable, "-c", script, *arguments).stdout

    def start_luigi(self, task, corpus, output, *options):
        command = [BIN / "luigi", "--module", "workflows", task, "--local-scheduler", "--corpus", corpus]
        command += ["--output-dir", output, *options]
        if output.startswith("hdfs:"):
            command += ["--environment-archive", ARCHIVE, "--python-bin", PYTHON]
        return self.master.start("analyst", *command, env=self.env, umask=0o077)

    def table(self, stage, output):
        lines = self.run("analyst", BIN / "improbable", "cat", stage, "--output-dir", output, "--format", "jsonl")
        return sorted((tuple(json.loads(line).values()) for line in lines.stdout.split("\n")[:-1]), key=repr)

    def _install(self):
        """The launcher lays out HADOOP_HOME. Its addresses give way to the defaults, and each file to an include."""
        env = os.environ | {"IMPROBABLE_CLUSTER_DIR": str(self._folder), "IMPROBABLE_CLUSTER_PORT_OFFSET": "0"}
        fetched = subprocess.run([LAUNCHER, "fetch"], env=env, capture_output=True, text=True)
        if fetched.returncode:
            unavailable(f"Hadoop's jars cannot be fetched: {fetched.stderr.strip()}")
        subprocess.run([LAUNCHER, "env"], env=env, check=True, capture_output=True)
        self._java = dict(re.findall(r"export (\w+)='(.*)'", (self._conf / "hadoop-env.sh").read_text()))
        (self._conf / "hosts").write_text(self._etc["hosts"])
        for name, ours in self._settings.items():
            site = self._conf / f"{name}-site.xml"
            bundled = {each.findtext("name"): each.findtext("value") for each in ET.parse(site).getroot()}
            values = {key: value for key, value in bundled.items() if not re.search(r"127\.0\.0\.1|localhost", value)}
            (self._conf / f"{name}.xml").write_text(configuration(values | ours))
            site.write_text(configuration({}, f'<xi:include href="{name}.xml"/>'))
        subprocess.run(["chmod", "-R", "a+rX", self._home], check=True)


def configuration(values, more=""):
    properties = "".join(f"<property><name>{k}</name><value>{v}</value></property>\n" for k, v in values.items())
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n{properties}{more}</configuration>\n'
