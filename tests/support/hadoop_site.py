"""A Hadoop cluster as an administrator might have set it up, with none of the bundled one's conveniences.

Each daemon has its service user, and `analyst` runs the driver on the master. The nodes have Java and a bare Python.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import xml.etree.ElementTree as ET
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar

import psutil
import pytest
from harness import BIN, LAUNCHER, ROOT, unavailable
from hosts import Host, etc_for, finish, wait_patiently, wire

PYTHON = Path(sys.executable).resolve()
_NAMENODE_STATE = "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
_ARCHIVE = "hdfs:///tmp/libraries.tar.gz"
_DAEMONS = {
    "namenode": ("hdfs", "hdfs.server.namenode.NameNode"),
    "haadmin": ("hdfs", "hdfs.tools.DFSHAAdmin"),
    "datanode": ("hdfs", "hdfs.server.datanode.DataNode"),
    "resourcemanager": ("yarn", "yarn.server.resourcemanager.ResourceManager"),
    "nodemanager": ("yarn", "yarn.server.nodemanager.NodeManager"),
    "historyserver": ("mapred", "mapreduce.v2.hs.JobHistoryServer"),
}
_HA = "org.apache.hadoop.hdfs.server.namenode.ha"
_KEYTAB = "/data/host.keytab"
_KRB5_CONF = """[libdefaults]
default_realm = SITE.TEST
dns_lookup_kdc = false
[realms]
SITE.TEST = {
  kdc = master
  database_name = /data/principals
  key_stash_file = /data/stash
}
"""
# Laid over the bundled cluster's short waits.
_SETTINGS = {
    "core": {
        "site.master": "master",
        "fs.defaultFS": "hdfs://${site.master}",
        "fs.permissions.umask-mode": "077",
        "hadoop.tmp.dir": "/data/${user.name}",
    },
    "hdfs": {"dfs.permissions.enabled": "true", "dfs.blocksize": "16m", "dfs.client.socket-timeout": 15_000},
    "yarn": {
        "yarn.resourcemanager.hostname": "master",
        "yarn.resourcemanager.connect.max-wait.ms": 60_000,
        "yarn.nodemanager.log-dirs": "/data/userlogs",
        # Room for only one task beside a master, so that two reducers never both run with it.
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
    SETTINGS: ClassVar = {}
    ETC: ClassVar = {}

    def __init__(self, folder, archive, nodes=1):
        super().__init__()
        self._folder, self._archive = folder, archive
        self._names = ["master", *(f"node{number + 1}" for number in range(nodes))]
        self._etc = etc_for(self._names) | self.ETC
        self._settings = {name: values | self.SETTINGS.get(name, {}) for name, values in _SETTINGS.items()}
        self._settings["hdfs"]["dfs.replication"] = nodes
        self._home = folder / "hadoop"
        self._conf = self._home / "etc/hadoop"
        self._daemons = {}
        self.env = {"HADOOP_HOME": self._home, "PATH": f"{self._home}/bin:/usr/sbin:/usr/bin:/sbin:/bin"}

    def start(self):
        self._install()
        self._boot()
        self._start_namenodes()
        self.launch(self.master, "resourcemanager")
        for node in self.nodes:
            self.launch(node, "datanode")
            self.launch(node, "nodemanager")
        self.await_page(f"9870/{_NAMENODE_STATE}", f'"NumLiveDataNodes" : {len(self.nodes)}')
        shared = ["/tmp", "/user", "/user/history", "/user/analyst"]
        self.run("hdfs", "hadoop", "fs", "-mkdir", "-p", *shared)
        self.run("hdfs", "hadoop", "fs", "-chmod", "1777", *shared)
        self.run("hdfs", "hadoop", "fs", "-chown", "analyst", "/user/analyst")
        self.run("hdfs", "hadoop", "fs", "-chown", "mapred:mapred", "/user/history")
        self.launch(self.master, "historyserver")
        with self._archive.open() as archive:
            self.run("analyst", "hadoop", "fs", "-put", "-", _ARCHIVE, stdin=archive)
        self.await_page("8088/ws/v1/cluster/metrics", f'"activeNodes":{len(self.nodes)}')
        self.await_page("19888/ws/v1/history/info", "startedOn")
        return self

    def _boot(self):
        everywhere = [self._home, self._java["HADOOP_JARS"], self._java["JAVA_HOME"], sys.base_prefix]
        # The interpreter's folder may be a link.
        prefix = Path(sys.base_prefix).resolve()
        everywhere.append(prefix)
        drivers = [ROOT, sys.prefix, *(path for path in sys.path if path.endswith("-packages"))]
        base = sysconfig.get_paths(vars={"base": prefix, "platbase": prefix})
        not_bare = [base["purelib"], f"{base['stdlib']}/distutils", "/usr/lib/python3/dist-packages"]
        hosts = []
        for name in self._names:
            visible, hidden = (everywhere + drivers, []) if name == "master" else (everywhere, not_bare)
            hosts.append(Host(self._folder / name, self._etc, visible, hidden))
            self.callback(hosts[-1].remove)
        wire(*hosts)
        self.master, *self.nodes = hosts

    def _start_namenodes(self):
        finish(self.java(self.master, "namenode", "-format"))
        self.launch(self.master, "namenode")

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

        wait_patiently(shown, pause=1)

    def page(self, page):
        return self.master.run("root", "curl", "--silent", "--max-time", 30, f"master:{page}", status=None).stdout

    def run(self, user, *command, **options):
        return self.master.run(user, *command, env=self.env, umask=0o077, **options)

    def start_python(self, script, *arguments, user="analyst", **options):
        return self.master.start(user, sys.executable, "-c", script, *arguments, env=self.env, **options)

    def receipt(self, stage, output):
        return json.loads(
            self.run("analyst", "hadoop", "fs", "-cat", f"{output}/.improbable/receipts/{stage}-*").stdout
        )

    def start_luigi(self, task, corpus, output, *options):
        command = [BIN / "luigi", "--module", "workflows", task, "--local-scheduler", "--corpus", corpus]
        command += ["--output-dir", output, *options]
        if output.startswith("hdfs:"):
            command += ["--environment-archive", _ARCHIVE, "--python-bin", PYTHON]
        return self.master.start("analyst", *command, env=self.env, umask=0o077)

    def table(self, stage, output):
        lines = self.run("analyst", BIN / "improbable", "cat", stage, "--output-dir", output, "--format", "jsonl")
        rows = (json.loads(line, parse_float=lambda text: round(float(text), 9)) for line in lines.stdout.splitlines())
        return sorted(tuple(row.values()) for row in rows)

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


class KerberosSite(Site):
    """Calls and blocks are authenticated and encrypted. Only the master has tickets, so tasks must use their tokens."""

    ETC: ClassVar = {"krb5.conf": _KRB5_CONF}
    SETTINGS: ClassVar = {
        "core": {
            "hadoop.security.authentication": "kerberos",
            "hadoop.security.authorization": "true",
            "hadoop.rpc.protection": "privacy",
        },
        "hdfs": {
            "dfs.namenode.kerberos.principal": "hdfs/_HOST@SITE.TEST",
            "dfs.namenode.keytab.file": _KEYTAB,
            "dfs.datanode.kerberos.principal": "hdfs/_HOST@SITE.TEST",
            "dfs.datanode.keytab.file": _KEYTAB,
            "dfs.block.access.token.enable": "true",
            "dfs.data.transfer.protection": "privacy",
            # The web pages have no certificate.
            "ignore.secure.ports.for.testing": "true",
        },
        "yarn": {
            "yarn.resourcemanager.principal": "yarn/_HOST@SITE.TEST",
            "yarn.resourcemanager.keytab": _KEYTAB,
            "yarn.nodemanager.principal": "yarn/_HOST@SITE.TEST",
            "yarn.nodemanager.keytab": _KEYTAB,
            # This too needs the native library.
            "yarn.log-aggregation-enable": "false",
        },
        "mapred": {"mapreduce.jobhistory.principal": "mapred/_HOST@SITE.TEST", "mapreduce.jobhistory.keytab": _KEYTAB},
    }

    def _boot(self):
        super()._boot()
        self.master.run("root", "kdb5_util", "create", "-s", "-P", secrets.token_hex())
        for host in [*self.nodes, self.master]:
            names = [f"{user}/{host.name}" for user in ("hdfs", "yarn", "mapred")] + ["analyst"] * (host is self.master)
            for name in names:
                self.master.run("root", "kadmin.local", "addprinc", "-randkey", name)
            self.master.run("root", "kadmin.local", "ktadd", "-k", "/data/new.keytab", *names)
            self.master.path("/data/new.keytab").rename(host.path(_KEYTAB)).chmod(0o644)
        self.master.start("root", "krb5kdc", "-n")
        for user, name in {"hdfs": "hdfs/master", "analyst": "analyst"}.items():
            wait_patiently(lambda: not self.run(user, "kinit", "-kt", _KEYTAB, name, status=None).returncode)  # noqa: B023


class FailoverSite(Site):
    """Two NameNodes, `first` and `second`, that share a folder of edits."""

    SETTINGS: ClassVar = {
        "core": {"fs.defaultFS": "hdfs://pair", "ipc.client.rpc-timeout.ms": 30_000},
        "hdfs": {
            "dfs.nameservices": "pair",
            "dfs.ha.namenodes.pair": "first,second",
            "dfs.namenode.rpc-address.pair.first": "master:8020",
            "dfs.namenode.rpc-address.pair.second": "master:8021",
            "dfs.namenode.http-address.pair.first": "master:9870",
            "dfs.namenode.http-address.pair.second": "master:9871",
            "dfs.namenode.name.dir": "/data/hdfs/${dfs.ha.namenode.id}",
            "dfs.namenode.shared.edits.dir": "file:///data/hdfs/edits",
            # So that Hadoop's own clients do not each wait minutes on the one that hangs.
            "dfs.client.failover.proxy.provider.pair": f"{_HA}.RequestHedgingProxyProvider",
        },
    }

    def _start_namenodes(self):
        finish(self.java(self.master, "namenode", "-D", "dfs.ha.namenode.id=first", "-format"))
        self.run("hdfs", "cp", "-r", "/data/hdfs/first", "/data/hdfs/second")
        for name in ("first", "second"):
            self.launch(self.master, "namenode", "-D", f"dfs.ha.namenode.id={name}", name=name)
        for port in (9870, 9871):
            self.await_page(f"{port}/jmx?qry=Hadoop:service=NameNode,name=NameNodeStatus", '"standby"')
        self.haadmin("-transitionToActive", "first")

    def haadmin(self, *arguments):
        finish(self.java(self.master, "haadmin", *arguments))

    def hang(self, name):
        (jvm,) = psutil.Process(self._daemons[self.master.path(f"/data/{name}.log")].pid).children()
        jvm.suspend()


def configuration(values, more=""):
    properties = "".join(f"<property><name>{k}</name><value>{v}</value></property>\n" for k, v in values.items())
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">\n{properties}{more}</configuration>\n'
