"""The `uptake` command. Flags win over `UPTAKE_*` variables, which win over the TOML file."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Parameter, config

from models.errors import SettingError
from streams.errors import UptakeError

# The summaries stand here so that `uptake --help` imports no command.
COMMANDS = {
    "Predict adopters": {
        "demo": "Run the whole service on an embedded broker and a synthetic stream.",
        "run": "Run the service, from the tweet topic to the prediction topic.",
        "replay": "Run the same engine over files, with no broker.",
        "publish": "Send files to the tweet topic.",
        "watch": "Show predictions as they arrive.",
    },
    "Look at data and state": {
        "inspect": "Report what files or a topic hold.",
        "evaluate": "Measure accuracy against baselines on your own data.",
        "serve": "Serve the page and the API from a saved state.",
        "predict": "Predict who follows a list of adopters, from a saved state.",
        "neighbours": "List a user's nearest users and likeliest hashtags, from a saved state.",
        "export": "Write the user vectors for gensim or as Parquet.",
    },
    "Analyse": {
        "communities": "Find overlapping communities.",
        "attributes": "Infer users' attributes from their posts.",
        "locate": "Infer location from user vectors and a few labels.",
        "match": "Match accounts across two networks.",
    },
    "Operate": {
        "forget": "Erase users.",
        "doctor": "Check a cluster's topics, retention and permissions.",
    },
}


def _version() -> str:
    from importlib.metadata import version  # a tenth of the time that `--help` takes

    return version("uptake")


app = App(
    name="uptake",
    help="Predict who adopts each live hashtag next.",
    version=_version,
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=(), show_env_var=False),
    result_action="return_none",
)
for group, commands in COMMANDS.items():
    for name, summary in commands.items():
        app.command(f"streams.commands.{name}:{name}", name=name, help=summary, group=group)


def _options(command: App) -> set[str]:
    arguments = command.assemble_argument_collection() if command.default_command else ()
    below = (_options(command[name]) for name in command if not name.startswith("-"))
    return {name for argument in arguments for name in argument.names}.union(*below)


@app.meta.default
def configured(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    file: Annotated[
        Path | None, Parameter(name="--config", env_var="UPTAKE_CONFIG", help="A TOML settings file.")
    ] = None,
) -> None:
    sources: list = [config.Env("UPTAKE_", command=False)]
    if file:
        # One file serves every command, so a key is a mistake only if no command has it.
        sources.append(toml := config.Toml(file, must_exist=True, use_commands_as_keys=False, allow_unknown=True))
        try:
            unknown = {f"--{key}" for key in toml.config}
        except CycloptsError as error:
            raise UptakeError(f"{file}: {error}") from None
        for name in (*tokens[:1], *app):
            if unknown and name in app and not name.startswith("-"):
                unknown -= _options(app[name])
        if unknown:
            raise UptakeError(f"{file} sets {min(unknown)[2:]}, which is no option of any command")
    app.config = sources
    app(tokens)


def main() -> None:
    # The libraries load a million lasting objects. Searching those for garbage would take a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app.meta(sys.argv[1:])
    except (UptakeError, SettingError, OSError) as error:
        sys.exit(f"uptake: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
