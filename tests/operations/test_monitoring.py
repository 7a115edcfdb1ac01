import contextlib
import json
import math
import re
import subprocess
import sys
import urllib.parse
import urllib.request

import pytest
import yaml

from tests.brokers import ROOT, Process, free_port, need, wait_for
from tests.operations.documents import table

PROMETHEUS, GRAFANA = ROOT / "deploy/prometheus", ROOT / "deploy/grafana"
DASHBOARD = json.loads((GRAFANA / "dashboards/uptake.json").read_text())
RULES = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"][0]["rules"]


@pytest.mark.parametrize("arguments", ["test rules alerts.test.yml", "check config prometheus.yml"])
def test_promtool_passes(arguments):
    need("promtool")
    result = subprocess.run(["promtool", *arguments.split()], cwd=PROMETHEUS, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_is_seen_firing_and_is_documented():
    tests = yaml.safe_load((PROMETHEUS / "alerts.test.yml").read_text())["tests"]
    fired = {case["alertname"] for test in tests for case in test["alert_rule_test"] if case.get("exp_alerts")}
    severities = {rule["alert"]: rule["labels"]["severity"] for rule in RULES}
    assert fired == severities.keys()
    assert {alert: severity for alert, severity, _ in table("deploy.md", "Alerts")} == severities


@contextlib.contextmanager
def running(*command, log):
    with log.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file, cwd=ROOT) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module")
def ask(secured, tmp_path_factory):
    """Asks the API of a real Prometheus, which scrapes what Compose's demo profile runs."""
    need("prometheus")
    folder, address = tmp_path_factory.mktemp("monitoring"), f"127.0.0.1:{free_port()}"
    options = ["--broker", secured.address, "--name", "watched", "--topic", "watched", "--horizon", "30s"]

    def ask(path, **parameters):
        with urllib.request.urlopen(f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}") as answer:
            return json.load(answer)["data"]

    def scraped():
        with contextlib.suppress(OSError):
            # The latency histogram gives a number only once two scrapes have a prediction between them.
            return ask("query", query="rate(uptake_latency_seconds_count[1m]) > 0")["result"]

    with Process(folder, "run", "--state", folder / "state", *options).ready() as service:
        config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
        config["scrape_configs"][0]["static_configs"] = [{"targets": [f"127.0.0.1:{service.port}"]}]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
        flags = f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"
        with (
            running(sys.executable, "deploy/feed.py", secured.address, "watched", log=folder / "feed.log"),
            running("prometheus", *flags, f"--web.listen-address={address}", log=folder / "prometheus.log"),
        ):
            service.until(scraped, "Prometheus to see predictions")
            service.until(lambda: ask("query", query="uptake_precision_at_10")["result"], "Prometheus to see grades")
            yield ask


def test_every_query_of_the_dashboard_gets_data(ask):
    (variable,) = (variable for variable in DASHBOARD["templating"]["list"] if variable["type"] == "query")
    selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
    (job,) = ask(f"label/{label}/values", **{"match[]": selector})
    for panel in (panel for panel in DASHBOARD["panels"] if panel["type"] != "row"):
        assert panel["targets"], panel["title"]
        for target in panel["targets"]:
            query = target["expr"].replace("$job", job).replace("$__rate_interval", "1m")
            result = ask("query", query=query)["result"]
            assert result, query
            for series in result:
                assert math.isfinite(float(series["value"][1])), query
                assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= series["metric"].keys(), query


def test_the_alerts_read_real_series_and_a_sound_service_fires_none(ask):
    selectors = re.findall(r"\b(?:up|uptake_\w+|process_\w+)\b(?:{.*?})?", " ".join(rule["expr"] for rule in RULES))
    assert len(selectors) > len(RULES)
    assert [selector for selector in selectors if not ask("query", query=selector)["result"]] == []
    wait_for(lambda: {rule["health"] for rule in ask("rules")["groups"][0]["rules"]} == {"ok"}, "the rules to run")
    assert ask("query", query='ALERTS{alertstate="firing"}')["result"] == []


def test_the_docs_list_every_metric(ask):
    served = {name for name in ask("metadata") if name.startswith("uptake_")}
    documented = {name for name, *_ in table("deploy.md", "Metrics")}
    # OpenMetrics names a counter's family without its suffix.
    assert {name.removesuffix("_total") for name in served} == {name.removesuffix("_total") for name in documented}
