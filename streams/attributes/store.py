"""A model folder holds one safetensors file per attribute, with its settings as JSON in the file's header."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from models.attributes.linear import Linear
from models.attributes.model import Model, Recipe
from models.attributes.targets import Categories, Numbers
from models.attributes.vocabulary import Terms, Vocabulary
from streams.attributes.preparation import Preparation
from streams.errors import UptakeError
from streams.outputs import replacing

VERSION = "1"
"""Covers the file's layout and the features: keys are hashes, so any change to the views needs a new version."""
SUFFIX = ".attribute.safetensors"


@dataclass(frozen=True)
class Saved:
    attribute: str
    preparation: Preparation
    model: Model


class _Header(msgspec.Struct):
    attribute: str
    preparation: Preparation
    recipe: Recipe
    context: tuple[str, ...]
    views: list[str]
    authors: int
    categories: Categories | None
    numbers: Numbers | None


def save_model(saved: Saved, folder: Path) -> Path:
    model, linear, target = saved.model, saved.model.linear, saved.model.target
    views = linear.vocabulary.views
    arrays = {name: getattr(linear, name) for name in ("weights", "intercept", "centre")}
    arrays |= {"held_out": model.held_out, "taught": model.taught}
    for name, terms in views.items():
        arrays |= {f"{name}.keys": terms.keys, f"{name}.rarity": terms.rarity}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    targets = (target, None) if isinstance(target, Categories) else (None, target)
    header = _Header(
        saved.attribute, saved.preparation, model.recipe, model.context, [*views], linear.vocabulary.authors, *targets
    )
    text = msgspec.json.encode(header).decode()
    path = _path(folder, saved.attribute)
    with replacing(path) as file:
        file.write(save(arrays, {"version": VERSION, "header": text, "checksum": _checksum(text, arrays)}))
    return path


def load_models(folder: Path, attribute: str | None = None) -> list[Saved]:
    """Every attribute's model, or only the one that is named."""
    paths = [path for path in sorted(folder.glob(f"*{SUFFIX}")) if not attribute or path == _path(folder, attribute)]
    if not paths:
        wanted = f"model of {attribute}" if attribute else "model"
        raise UptakeError(f"{folder} holds no {wanted}; make one with `uptake attributes train`")
    return [_load(path) for path in paths]


def _load(path: Path) -> Saved:
    try:
        with safe_open(path, "numpy") as file:
            notes, names = file.metadata() or {}, file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
        if notes["version"] != VERSION:
            raise UptakeError(f"{path} has format {notes['version']}, and this Uptake reads {VERSION}; train it again")
        if notes["checksum"] != _checksum(notes["header"], arrays):
            raise ValueError("its checksum is wrong")
        header = msgspec.json.decode(notes["header"], type=_Header)
    except (SafetensorError, KeyError, ValueError, msgspec.DecodeError) as error:
        raise UptakeError(f"{path} is damaged, or is not a model ({error}); train it again") from None
    views = {name: Terms(arrays[f"{name}.keys"], arrays[f"{name}.rarity"]) for name in header.views}
    linear = Linear(Vocabulary(views, header.authors), arrays["weights"], arrays["intercept"], arrays["centre"])
    target = header.numbers or header.categories or Categories()
    model = Model(target, header.recipe, header.context, linear, arrays["held_out"], arrays["taught"])
    return Saved(header.attribute, header.preparation, model)


def _path(folder: Path, attribute: str) -> Path:
    return folder / (quote(attribute, safe="") + SUFFIX)


def _checksum(header: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
