"""`make check-docker`: the Dockerfile and docker-compose.yml, carried out with no Docker engine."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from containers import Containers
from harness import ROOT, wait_for
from image import build

_RAREST = "heather propolis woodsmoke"


def read_services():
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    command = [*compose, "--env-file", os.devnull, "--profile", "run", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | {"CORPUS": ""}))["services"]


def finished_tasks(containers):
    reply = containers.page(8082, 'api/task_list?data={"status":"DONE","upstream_status":""}')
    return {task["name"] for task in json.loads(reply)["response"].values()}


def check_first_use(containers, services):
    print(containers.run("workflows", "luigi", "--module", "workflows", "LeastFrequentTrigrams"))
    assert "LeastFrequentTrigrams" in finished_tasks(containers)
    assert "least_frequent_trigrams.tsv" in containers.run("workflows", "hadoop", "fs", "-ls", "/improbable")
    assert '"finalStatus":"SUCCEEDED"' in containers.page(8088, "ws/v1/cluster/apps")
    for port in services["hadoop"]["ports"]:
        containers.page(port["target"])


def check_nightly_run(containers):
    """The image's crontab, with only its time changed."""
    soon = datetime.now(UTC) + timedelta(seconds=70)
    edit = f"s/^[0-9]* [0-9]* /{soon.minute} {soon.hour} /"
    containers.exec("cron", "sed", "-i", edit, "/etc/cron.d/improbable").check_returncode()

    def is_done():
        assert not containers.log("cron"), containers.log("cron")
        return "Everything" in finished_tasks(containers)

    wait_for(is_done, 1800, pause=2)
    wait_for(lambda: containers.exec("cron", "pgrep", "--full", "bin/luigi").returncode, pause=1)


def check_what_is_kept(containers):
    assert _RAREST in containers.run("workflows", "improbable", "cat", "least_frequent_trigrams")
    assert "LeastFrequentTrigrams" in containers.page(8082, "history")


def check(image, services, folder):
    with Containers(image, services, folder) as containers:
        print("docker compose up", flush=True)
        containers.up()
        check_first_use(containers, services)
        print("the nightly run", flush=True)
        check_nightly_run(containers)
        print("docker compose down", flush=True)
        for name, seconds in [("cron", 10), ("luigid", 10), ("hadoop", 60)]:
            containers.stop(name, seconds)
    with Containers(image, services, folder) as containers:
        print("docker compose up, again", flush=True)
        containers.up()
        check_what_is_kept(containers)


def main():
    if os.geteuid() or not all(map(shutil.which, ["debootstrap", "curl", "ip"])):
        sys.exit("This needs root on Debian, with the packages debootstrap, curl and iproute2, and Docker Compose.")
    services = read_services()
    context, dockerfile = (Path(services["hadoop"]["build"][key]) for key in ("context", "dockerfile"))
    with tempfile.TemporaryDirectory() as folder:
        check(build(context / dockerfile, context, Path(folder, "image")), services, Path(folder))
    print("The image builds and its services work.")


if __name__ == "__main__":
    main()
