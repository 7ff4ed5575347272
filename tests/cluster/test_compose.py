"""docker-compose.yml as Compose itself reads it. No container is started."""

import configparser
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, unavailable

CLIENTS = ["workflows", "cron"]


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True, text=True)
            if version.returncode == 0 and not version.stdout.startswith("1."):
                return command
    unavailable("needs Docker Compose 2.17 or later, as `docker compose` or `docker-compose`")


def read_services(compose, **variables):
    env = {name: value for name, value in os.environ.items() if name != "CORPUS"} | variables
    command = [*compose, "--env-file", os.devnull, "--profile", "run", "config", "--format", "json"]
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


@pytest.fixture(scope="module")
def services(compose):
    return read_services(compose)


def mount(service, target):
    [volume] = [volume for volume in service["volumes"] if volume["target"] == target]
    return volume


def test_every_service_runs_the_image_built_here(services):
    assert set(services) == {"hadoop", "luigid", *CLIENTS}
    assert {(service["image"], service["pull_policy"]) for service in services.values()} == {("improbable", "never")}
    build = services["hadoop"]["build"]
    assert Path(build["context"], build["dockerfile"]).samefile(ROOT / "cluster/Dockerfile")


def test_only_web_pages_are_published_and_only_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert {port["target"] for port in ports} == {8042, 8082, 8088, 9864, 9870, 19888}
    # The pages link to each other by these numbers.
    assert all(int(port["published"]) == port["target"] for port in ports)


def test_published_ports_and_other_services_can_reach_the_daemons(services):
    assert services["hadoop"]["environment"]["IMPROBABLE_CLUSTER_BIND"] == "0.0.0.0"
    assert "--address 0.0.0.0 --port 8082" in " ".join(services["luigid"]["command"])
    assert {services[name]["network_mode"] for name in ["luigid", *CLIENTS]} == {"service:hadoop"}


def test_clients_wait_for_healthy_servers(services):
    for name in ["hadoop", "luigid", "cron"]:
        assert services[name]["healthcheck"]["test"][0] == "CMD"
    for name in CLIENTS:
        waits = {server: wait["condition"] for server, wait in services[name]["depends_on"].items()}
        assert waits == {"hadoop": "service_healthy", "luigid": "service_healthy"}


def test_state_is_kept_in_volumes(services):
    assert mount(services["hadoop"], "/root/.local/share/improbable/cluster")["type"] == "volume"
    command = services["luigid"]["command"]
    assert mount(services["luigid"], command[command.index("--state-dir") + 1])["type"] == "volume"


def test_a_manual_run_and_the_nightly_one_meet_at_the_same_lock(services):
    assert mount(services["workflows"], "/tmp") == mount(services["cron"], "/tmp")


@pytest.mark.parametrize("name", CLIENTS)
def test_the_corpus_is_mounted_read_only_where_luigi_looks(compose, services, name, tmp_path):
    settings = configparser.ConfigParser()
    settings.read(ROOT / "cluster/docker/luigi.cfg")
    target = settings["improbable"]["corpus"]
    assert mount(services[name], target)["read_only"]
    assert Path(mount(services[name], target)["source"]).resolve() == (ROOT / "examples/corpus").resolve()
    assert mount(read_services(compose, CORPUS=str(tmp_path))[name], target)["source"] == str(tmp_path)


def test_cron_runs_everything_nightly(services):
    assert services["cron"]["command"] == ["cron", "-f"]
    crontab = (ROOT / "cluster/docker/crontab").read_text()
    assert crontab.endswith("\n"), "cron ignores a file whose last line is unfinished"
    minute, hour, *days, _user, command = crontab.splitlines()[-1].split(maxsplit=6)
    assert (minute.isdigit(), hour.isdigit(), days) == (True, True, ["*", "*", "*"])
    assert "entrypoint luigi --module workflows Everything --quiet" in command
