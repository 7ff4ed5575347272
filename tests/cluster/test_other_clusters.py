"""The Hadoop engine on clusters that are set up like other people's: several hosts, several users, Kerberos, HA."""

import json
import random
import re
import subprocess
from collections import Counter
from types import SimpleNamespace

import pytest
from hadoop_site import PYTHON, FailoverSite, KerberosSite, Site, require
from harness import BIN, write_files
from hosts import finish, wait_patiently

pytestmark = [pytest.mark.trial, pytest.mark.xdist_group("sites")]

CORPUS = "/tmp/corpus"
WORDS = ["the", "of", "and", "a", "harbour", "pilot", "tide", "anchor", "gull", "rope", "lantern", "ferry", "keel"]


def invent_texts(count, words):
    chance = random.Random(count)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return {f"d{number}": " ".join(chance.choices(WORDS, weights, k=words)) + "." for number in range(count)}


TEXTS = invent_texts(12, 300)


def with_corpus(site):
    write_files(site.master.path(CORPUS), {f"{doc}.txt": text for doc, text in TEXTS.items()})
    site.master.run("root", "chown", "-R", "analyst", CORPUS)
    return site


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    require()
    path = tmp_path_factory.mktemp("archive") / "libraries.tar.gz"
    subprocess.run([BIN / "improbable", "pack", path], check=True)
    yield path
    path.unlink()


def test_kerberos(tmp_path, archive):
    """Map-only jobs, since a secure shuffle needs Hadoop's native library, and the jars come without it."""
    require("krb5kdc", "kdb5_util", "kadmin.local", "kinit")
    corpus, output = "hdfs://master/user/analyst/corpus", "hdfs:///user/analyst/results"
    with KerberosSite(tmp_path, archive) as site:
        with_corpus(site.start()).run("analyst", "hadoop", "fs", "-put", CORPUS, corpus)
        finish(site.start_luigi("DocumentCount", corpus, output, "--shard-size", 12_000))
        assert site.table("document_count", output) == [(len(TEXTS),)]
        assert dict(site.table("prepare_files", output)) == {doc: text.rstrip(".") for doc, text in TEXTS.items()}

        site.run("analyst", "kdestroy")
        assert "kinit" in finish(site.start_luigi("DocumentCount", corpus, output), status=1).stderr


def test_the_second_namenode_takes_over_from_one_that_hangs(tmp_path, archive):
    output = "hdfs:///user/analyst/results"
    with FailoverSite(tmp_path, archive) as site:
        under_way = with_corpus(site.start()).start_python(ASK_TWICE, user="mapred", stdin=subprocess.PIPE)
        assert under_way.stdout.readline() == "True\n"
        site.haadmin("-transitionToStandby", "first")
        site.hang("first")
        print(file=under_way.stdin, flush=True)
        run = site.start_luigi("PrepareFiles", CORPUS, output)
        wait_patiently(lambda: site.master.has_connected("analyst"))
        site.haadmin("-transitionToActive", "--forceactive", "second")
        assert finish(under_way).stdout == "True\n"
        finish(run)
        assert dict(site.table("prepare_files", output)) == {doc: text.rstrip(".") for doc, text in TEXTS.items()}


@pytest.fixture(scope="module")
def site(tmp_path_factory, archive):
    """Its tests come last, so that no two clusters are up at once."""
    with Site(tmp_path_factory.mktemp("two-nodes"), archive, nodes=2) as site:
        yield with_corpus(site.start())


def test_the_nodes_have_only_a_bare_python(site):
    for node in site.nodes:
        for module in ["numpy", "improbable", "distutils.spawn"]:
            assert "No module named" in node.run("yarn", PYTHON, "-c", f"import {module}", status=1).stderr


@pytest.mark.parametrize(
    ("corpus", "output"), [(CORPUS, "hdfs:///closed/out"), ("hdfs:///closed", "hdfs:///user/analyst/out")]
)
def test_a_denied_permission_is_told_without_a_trace(site, corpus, output):
    site.run("hdfs", "hadoop", "fs", "-mkdir", "-p", "/closed")
    told = finish(site.start_luigi("PrepareFiles", corpus, output), status=None)
    assert told.returncode and "Permission denied" in told.stderr and "/closed" in told.stderr
    assert "Traceback" not in told.stderr and "org.apache" not in told.stderr, told.stderr


def test_a_job_over_3000_parts(site):
    texts, output = invent_texts(3001, 5), "hdfs://master/user/analyst/parts"
    records = "".join(json.dumps({"id": doc, "text": text}) + "\n" for doc, text in texts.items())
    write_files(site.master.path("/tmp"), {"many.jsonl": records})
    site.master.run("root", "chown", "analyst", "/tmp/many.jsonl")
    finish(site.start_luigi("PrepareFiles", "/tmp/many.jsonl", output))
    finish(site.start_python(PART_FOR_EACH_DOCUMENT, output))
    finish(site.start_luigi("TermFrequencies", "/tmp/many.jsonl", output))

    assert len(site.receipt("prepare_files", output)["parts"]) == 3001
    counts = Counter(word for text in texts.values() for word in text.rstrip(".").split())
    assert dict(site.table("term_frequencies", output)) == counts


@pytest.fixture(scope="module")
def crash(site):
    """`Everything`, during which a node dies in mid-reduce, while a large file is half written too."""
    output, heaps = "hdfs:///user/analyst/everything", set()
    upload = site.start_python(WRITE_SLOWLY, "hdfs:///user/analyst/large", stdin=subprocess.PIPE)
    assert upload.stdout.readline() == "half written\n"
    run = site.start_luigi("Everything", CORPUS, output, "--reducers", 2)

    def nodes_in_mid_reduce():
        assert run.poll() is None, run.communicate()
        for jvm in (jvm for node in site.nodes for jvm in node.command_lines("-Dsite.flag=kept")):
            heaps.add((re.search("YarnChild|MRAppMaster", jvm)[0], *re.findall(r"-Xm[sx]\w+", jvm)))
        return [
            node for node in site.nodes if node.command_lines("--reducer") and not node.command_lines("MRAppMaster")
        ]

    wait_patiently(nodes_in_mid_reduce)[0].crash()
    uploaded = finish(upload, status=None)
    finish(run)
    return SimpleNamespace(output=output, heaps=heaps, uploaded=uploaded)


def test_everything_equals_the_embedded_engines_result_though_a_node_dies(site, crash):
    assert '"lostNodes":1' in site.page("8088/ws/v1/cluster/metrics")
    finish(site.start_luigi("Everything", CORPUS, "/tmp/embedded"))
    results = [path.stem for path in site.master.path("/tmp/embedded").glob("*.tsv")]
    assert {"least_frequent_trigrams", "tf_idf", "key_phrases"} <= set(results)
    for stage in results:
        assert site.table(stage, crash.output) == site.table(stage, "/tmp/embedded")


def test_a_large_file_is_whole_though_a_node_dies(crash):
    assert crash.uploaded.stdout == "whole\n", crash.uploaded.stderr


def test_heaps_fit_their_containers(crash):
    """A master keeps the site's size and heap, unless it runs the tasks itself."""
    assert crash.heaps == {("YarnChild", "-Xmx819m"), ("MRAppMaster", "-Xmx819m"), ("MRAppMaster", "-Xmx2458m")}


def test_files_have_the_submitters_name_and_the_sites_umask_and_replication(site, crash):
    listing = site.run("analyst", "hadoop", "fs", "-ls", "-R", crash.output).stdout.splitlines()
    kinds = {tuple(line.split()[:3]) for line in listing}
    assert kinds == {("drwx------", "-", "analyst"), ("-rw-------", "2", "analyst")}, listing


# As if the corpus were 400 GB, without starting 3,000 mappers to prepare it.
PART_FOR_EACH_DOCUMENT = """
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from improbable.storage.parts import read_part, write_part
from improbable.storage.schemas import PREPARED
from improbable.storage.workspace import Workspace

workspace = Workspace(sys.argv[1])
(receipt,) = workspace.receipts("prepare_files")
(path,) = map(workspace.path, receipt.parts)
(batch,) = read_part(path, PREPARED)
paths = [path.replace(".arrow", f"-{row:04}.arrow") for row in range(len(batch))]
with ThreadPoolExecutor(16) as pool:
    list(pool.map(write_part, paths, (batch.take([row]) for row in range(len(batch)))))
workspace.commit(replace(receipt, parts=workspace.sizes(paths)))
"""

# Before and after a line of standard input, over one connection.
ASK_TWICE = """
from improbable.storage.files import filesystem

hdfs = filesystem("hdfs:///")
print(hdfs.stat("hdfs:///") is not None, flush=True)
input()
print(hdfs.stat("hdfs:///") is not None)
"""

# A file of many blocks, which goes on when its standard input closes.
WRITE_SLOWLY = """
import random, sys
from improbable.storage.files import filesystem, read_bytes

path, data = sys.argv[1], random.Random(1).randbytes(60 << 20)
with filesystem(path).create(path) as file:
    file.write(data[: 40 << 20])
    print("half written", flush=True)
    sys.stdin.read()
    file.write(data[40 << 20 :])
print("whole" if read_bytes(path) == data else "damaged")
"""
