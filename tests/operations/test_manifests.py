import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from unittest import mock

import pytest
import yaml
from cyclopts import App, config

from streams.commands.run import run
from tests.brokers import ROOT, need

DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
TOKEN = "a-token-for-the-tests"


def output_of(*command, **environment):
    need(command[0])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("UPTAKE_")}
    result = subprocess.run(command, cwd=ROOT, env=inherited | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def settings_from(variables):
    """What `uptake run` would make of these in the image. It ignores a misspelt variable, so that fails here."""
    variables = dict(re.findall(r"(UPTAKE_\w+)=(\S+)", DOCKERFILE)) | variables
    app = App(default_command=run, config=config.Env("UPTAKE_", command=False))
    options = {name for argument in app.assemble_argument_collection() for name in argument.names}
    assert {re.sub("^uptake-", "--", name.lower().replace("_", "-")) for name in variables} <= options
    with mock.patch.dict(os.environ, variables, clear=True):
        return app.parse_args([], exit_on_error=False)[1].arguments


def compose(*options, **environment):
    return json.loads(output_of("docker-compose", *options, "config", "--format", "json", **environment))["services"]


def test_compose_adds_the_demo_only_on_request_and_stays_on_loopback():
    assert compose().keys() == {"kafka", "uptake", "prometheus"}
    services = compose("--profile", "demo")
    assert services.keys() == {"kafka", "uptake", "prometheus", "grafana", "feed"}
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    mounts = [mount for service in services.values() for mount in service["volumes"] if mount["type"] == "bind"]
    assert {(Path(mount["source"]).exists(), mount["read_only"]) for mount in mounts} == {(True, True)}


def test_the_services_of_compose_find_each_other():
    services = compose("--profile", "demo", UPTAKE_TOKEN=TOKEN)
    settings = settings_from(services["uptake"]["environment"])
    kafka, web = settings["kafka"], settings["web"]
    assert f"://{kafka.broker}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    assert services["feed"]["entrypoint"][-2:] == [kafka.broker, *kafka.sources]
    assert (web.host, web.token) == ("0.0.0.0", TOKEN)
    assert f'"uptake:{web.port}"' in (ROOT / "deploy/prometheus/prometheus.yml").read_text()

    provisioning = ROOT / "deploy/grafana/provisioning"
    (source,) = yaml.safe_load((provisioning / "datasources/prometheus.yml").read_text())["datasources"]
    assert source["url"] == f"http://prometheus:{services['prometheus']['ports'][0]['target']}"
    (provider,) = yaml.safe_load((provisioning / "dashboards/uptake.yml").read_text())["providers"]
    assert provider["options"]["path"] in [mount["target"] for mount in services["grafana"]["volumes"]]


def test_the_build_is_sent_all_that_it_installs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", project["project"]["readme"], *packages, *re.findall(r"install -c (\S+)", DOCKERFILE)}
    sent = set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert needed <= sent
    assert [name for name in sent if not (ROOT / name).exists()] == []


def built(folder=ROOT / "deploy/kubernetes"):
    return {resource["kind"]: resource for resource in yaml.safe_load_all(output_of("kustomize", "build", folder))}


def pod_settings(resources, kind, index=0):
    """Works out a pod's variables as the kubelet does, where $(NAME) finds only those defined before it."""
    (container,) = resources[kind]["spec"]["template"]["spec"]["containers"]
    assert {"configMapRef": {"name": resources["ConfigMap"]["metadata"]["name"]}} in container["envFrom"]
    variables = dict(resources["ConfigMap"]["data"])
    for entry in container["env"]:
        if "value" in entry:
            variables[entry["name"]] = re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], entry["value"])
        else:
            variables[entry["name"]] = TOKEN if "secretKeyRef" in entry["valueFrom"] else str(index)
    return settings_from({name: value for name, value in variables.items() if name.startswith("UPTAKE_")})


@pytest.mark.parametrize(("kind", "role"), [("Deployment", "intake"), ("StatefulSet", "engine")])
def test_each_role_has_a_pod_that_suits_the_image(kind, role):
    resources = built()
    workload, settings = resources[kind]["spec"], pod_settings(resources, kind)
    pod = workload["template"]["spec"]
    (container,) = pod["containers"]
    assert (settings["service"].role, settings["web"].token) == (role, TOKEN)
    assert container["ports"] == [{"name": "http", "containerPort": settings["web"].port}]
    assert pod["enableServiceLinks"] is False
    assert container["startupProbe"]["periodSeconds"] * container["startupProbe"]["failureThreshold"] >= 120
    assert f"\nUSER {pod['securityContext']['runAsUser']}:" in DOCKERFILE

    claims = [claim["metadata"] for claim in workload.get("volumeClaimTemplates", [])]
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    assert sorted(mounts) == sorted(volume["name"] for volume in pod["volumes"] + claims)
    assert f"\nWORKDIR {mounts['data']}\n" in DOCKERFILE
    assert f"NUMBA_CACHE_DIR={mounts['data']}/" in DOCKERFILE


def test_the_engines_cover_every_shard_however_many_there_are(tmp_path):
    path = shutil.copytree(ROOT / "deploy/kubernetes", tmp_path / "copy") / "kustomization.yaml"
    path.write_text(path.read_text().replace("uptake-engine, count: 2", "uptake-engine, count: 3"))
    resources = built(path.parent)
    pods = range(resources["StatefulSet"]["spec"]["replicas"])
    assert [pod_settings(resources, "StatefulSet", index)["engine"].shard for index in pods] == ["0/3", "1/3", "2/3"]
