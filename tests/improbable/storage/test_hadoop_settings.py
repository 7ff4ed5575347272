"""A site's configuration is read as Hadoop reads it. test_other_clusters.py does so beside real daemons."""

import socket

import pytest
from hadoop_site import configuration
from harness import free_port, write_files

from improbable.errors import UserError
from improbable.storage import hdfs, namenodes
from improbable.storage.hadoop_settings import read_site
from workflows.engines.heap import heap_settings


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    monkeypatch.setattr(hdfs, "_connections", {})

    def read(files):
        write_files(tmp_path, files)
        return read_site("core", "hdfs")

    return read


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        ("hdfs://${host}:${port}", "hdfs://north:9000"),
        ("${host.${port}}", "nested"),
        ("${env.HARBOUR}/${env.ABSENT:-a}/${env.EMPTY:-b}/${env.EMPTY-c}", "leith/a/b/"),
        ("${flag}", "option"),
        ("${hdp.version}/lib", "${hdp.version}/lib"),
        ("${asked}", "${asked}"),
    ],
)
def test_variables(site, monkeypatch, value, meaning):
    for name, text in {"HARBOUR": "leith", "EMPTY": "", "HADOOP_OPTS": "-Xmx1g -Dflag=option"}.items():
        monkeypatch.setenv(name, text)
    later = configuration({"host": "north", "port": 9000, "host.9000": "nested", "flag": "file"})
    assert site({"core-site.xml": configuration({"asked": value}), "hdfs-site.xml": later})["asked"] == meaning


def test_includes_entities_and_final_values(site):
    core = """<?xml version="1.0"?>
    <!DOCTYPE configuration [<!ENTITY old SYSTEM "old.xml">]>
    <configuration xmlns:x="http://www.w3.org/2001/XInclude">
      &old;
      <x:include href="more/first.xml"/>
      <x:include href="absent.xml"><x:fallback><property name="fallen" value="back"/></x:fallback></x:include>
      <property><name> fixed </name><value>core</value><final>true</final></property>
    </configuration>"""
    files = {
        "core-site.xml": core,
        "old.xml": "<property><name>fs.default.name</name><value>hdfs://old</value></property>",
        "more/first.xml": configuration({"loose": "core"}, '<xi:include href="second.xml"/>'),
        "more/second.xml": configuration({"deep": "\n  down\n"}),
        "hdfs-site.xml": configuration({"fixed": "hdfs", "loose": "hdfs"}),
    }
    expected = {"fs.defaultFS": "hdfs://old", "deep": "down", "fallen": "back", "fixed": "core", "loose": "hdfs"}
    assert site(files) == expected


@pytest.mark.parametrize(
    "more", ["<property>", '<xi:include href="absent.xml"/>', '<xi:include href="core-site.xml"/>']
)
def test_a_broken_file_is_named(site, more):
    with pytest.raises(UserError, match=r"core-site\.xml cannot be read"):
        site({"core-site.xml": configuration({}, more)})


def test_each_namenode_that_does_not_answer_is_named(site, monkeypatch):
    monkeypatch.setattr(namenodes, "_SECONDS_TO_ANSWER", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {
            "fs.defaultFS": "hdfs://pair",
            "dfs.ha.namenodes.pair": "hung, down",
            "dfs.namenode.rpc-address.pair.hung": f"127.0.0.1:{silent.getsockname()[1]}",
            "dfs.namenode.rpc-address.pair.down": f"127.0.0.1:{free_port()}",
        }
        site({"core-site.xml": configuration(settings)})
        with pytest.raises(UserError, match=r"HDFS does not answer.*hung: no reply.*down: .*refused"):
            hdfs.connect("hdfs:///results")


def test_with_no_configuration_a_url_needs_a_host(site):
    with pytest.raises(UserError, match=r"fs\.defaultFS is not set"):
        hdfs.connect("hdfs:///results")


def test_a_heap_is_set_only_with_its_container_and_never_over_the_users():
    site = {"mapred.child.java.opts": "-Xms4g -server -Xmx5g", "mapreduce.task.io.sort.mb": "2047"}
    job = {
        "mapreduce.map.memory.mb": "3000",
        "mapreduce.reduce.memory.mb": 2048,
        "mapreduce.reduce.java.opts": "-Xmx1g",
    }
    assert heap_settings(job, site) == {
        "mapreduce.map.java.opts": "-server -Xmx1200m",
        "mapreduce.task.io.sort.mb": "400",
    }
