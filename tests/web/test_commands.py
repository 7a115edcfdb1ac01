import json
import socket

import pytest

from streams.state.checkpoint import Progress
from streams.state.folder import StateFolder
from streams.web.saved import Saved
from tests.brokers import Process
from tests.web.helpers import MARKUP_HANDLE, MARKUP_USER, TOKEN, Client, adopt, served, with_markup


def save(engine, path):
    with StateFolder(path) as folder:
        folder.save(Progress(engine))
    return path


def test_the_shell_answers_as_the_api_does(uptake, engine, client, tmp_path):
    state, (user, *adopters) = save(engine, tmp_path), engine.users.by_row[1:5]
    neighbours = uptake("neighbours", user, "--state", state, "--top", 5, "--json")
    predicted = uptake("predict", *adopters, "--state", state, "--why", user, "--json")
    assert json.loads(neighbours.out) == client.ask("user", user=user, top=5).json
    assert json.loads(predicted.out) == client.ask("predict", users=adopters, why=user).json


def test_tables_show_names_as_text_and_handles_stand_for_ids(uptake, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    state = save(with_markup(), tmp_path)
    predicted = uptake("predict", "@ANN", "bob", "zed", "--why", MARKUP_USER, "--state", state)
    for result in (predicted, uptake("neighbours", "ann", "--state", state)):
        assert f"{MARKUP_USER} (@{MARKUP_HANDLE})".replace("\x1b", "\\x1b") in result.out
        assert "\x1b" not in result.out
    assert "#earlier" in predicted.out
    assert predicted.err == "Unknown, so left out: zed\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["neighbours", "zed"], "no user has the id 'zed'"),
        (["neighbours", "@ann"], "several users go by @ann"),
        (["neighbours", "ann", "--top", "0"], "top"),
        (["predict"], "at least one"),
        (["predict", "zed"], "none of these users is known"),
    ],
)
def test_mistakes_are_explained(uptake, tmp_path, arguments, words):
    engine = with_markup()
    adopt(engine, "tea", "another ann", handles=["Ann"])
    result = uptake(*arguments, "--state", save(engine, tmp_path))
    assert result.code == 1 and words in result.err


def test_a_user_who_is_erased_from_the_folder_goes_from_the_server(uptake, tmp_path):
    backend = Saved(save(with_markup(), tmp_path))
    with served(backend) as client:
        assert client.ask("user", user="ann").status == 200
        assert uptake("forget", "ann", "--state", tmp_path).code == 0
        client.within(backend.refresh())
        assert (client.ask("user", user="ann").status, client.ask("user", user="bob").status) == (404, 200)
        for path in tmp_path.glob("checkpoint-*"):
            path.unlink()
        client.within(backend.refresh())
        assert client.ask("user", user="bob").status == client.send("/readyz").status == 503


def test_serve_takes_its_token_from_the_environment_and_never_logs_it(engine, tmp_path):
    state = save(engine, tmp_path / "state")
    with Process(tmp_path, "serve", "--state", state, environment={"UPTAKE_TOKEN": TOKEN}).ready() as process:
        client = Client(process.port)
        assert client.ask("cascades").status == 401
        assert client.send("/api/cascades", headers={"Authorization": f"Bearer {TOKEN}"}).json["cascades"]
        assert process.metric("uptake_precision_at_10") > 0
        with socket.create_connection(("127.0.0.1", process.port)) as malformed:
            malformed.sendall(f"GET / HTTP/1.1\r\nAuthorization : Bearer {TOKEN}\r\n\r\n".encode())
            assert b"400" in malformed.recv(100)
        process.stop()
    assert "serving" in process.output and TOKEN not in process.output
