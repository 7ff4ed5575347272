"""The shipped crontab line, under a real cron daemon."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, LOCAL_SCHEDULING, ROOT, WALKTHROUGH, Project, hdfs_folder, unavailable, wait_for

pytestmark = pytest.mark.trial


@pytest.fixture
def cron(tmp_path):
    """Starts a daemon that sees only our table, in a mount namespace of its own."""
    daemon = shutil.which("cron", path=f"{os.environ['PATH']}:/usr/sbin")
    if not daemon or os.geteuid():
        unavailable("this test needs root and Debian's cron")
    started = []

    def start(table):
        for folder in ("cron.d", "empty"):
            (tmp_path / folder).mkdir()
        (tmp_path / "cron.d/improbable").write_text(f"LUIGI_CONFIG_PATH={LOCAL_SCHEDULING}\n{table}")
        (tmp_path / "cron.d/improbable").chmod(0o644)
        script = (
            f"mount --bind {tmp_path}/cron.d /etc/cron.d && mount --bind /dev/null /etc/crontab && "
            f"mount --bind {tmp_path}/empty /var/spool/cron && mount -t tmpfs tmpfs /run && exec {daemon} -f"
        )
        started.append(subprocess.Popen(["unshare", "--mount", "sh", "-c", script]))

    yield start
    for process in started:
        process.terminate()
        process.wait()


def every_minute(project, mail):
    """The example's line with this project's paths, and its output and status kept where cron would mail them."""
    command = (ROOT / "examples/crontab").read_text().splitlines()[-1].split(maxsplit=5)[5]
    paths = {"/opt/improbable/.venv/bin": BIN, "/srv/texts": project.corpus, "/srv/results": project.output}
    for example, real in paths.items():
        command = command.replace(example, str(real))
    return f"* * * * * root mkdir {mail} && {{ {command} >{mail}/text 2>&1; echo $? >{mail}/status; }}\n"


def mail_of(folder: Path):
    status = wait_for(lambda: (folder / "status").exists() and (folder / "status").read_text(), 400)
    return int(status), (folder / "text").read_text()


def test_success_is_silent_and_failure_is_mailed(cron, tmp_path):
    good = Project(tmp_path / "good", str(tmp_path / "results")).write(WALKTHROUGH)
    bad = Project(tmp_path / "bad", str(tmp_path / "nothing"))
    cron(every_minute(good, tmp_path / "good-mail") + every_minute(bad, tmp_path / "bad-mail"))

    assert mail_of(tmp_path / "good-mail") == (0, "")
    assert good.rows("least_frequent_trigrams")[0]["trigram"] == "a c d"
    assert (tmp_path / "results/report/index.html").exists()
    status, text = mail_of(tmp_path / "bad-mail")
    assert (status, "does not exist" in text) == (3, True)


def test_the_same_line_on_hadoop(cron, cluster, tmp_path):
    project = Project(tmp_path, hdfs_folder(), cluster).write(WALKTHROUGH)
    line = every_minute(project, tmp_path / "mail").replace("Everything", "DocumentCount")
    cron(f"HADOOP_HOME={cluster['HADOOP_HOME']}\n{line}")
    assert mail_of(tmp_path / "mail") == (0, "")
    assert project.rows("document_count") == [{"documents": 2}]
