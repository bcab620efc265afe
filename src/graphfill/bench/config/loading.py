"""Merge the config's layers: the shipped files, the project's own, then the command line."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from graphfill.bench.config.comparisons import Comparison
from graphfill.bench.config.messages import describe_errors
from graphfill.bench.config.model import Config, Scale
from graphfill.bench.config.series import may_be_series
from graphfill.bench.experiments.converters import CONVERTERS
from graphfill.errors import InputError
from graphfill.support.resources import shipped
from graphfill.support.wording import suggestion

Layer = Mapping[str, Any]

_SCALES = get_args(Scale)
_SHIPPED = (
    "workflow/comparisons.yaml",
    "workflow/experiments.yaml",
    "workflow/figures.yaml",
    "config.yaml",
)
_SWEEP_DEFAULTS = "workflow/sweeps.yaml"
_FUNCTION_KEYS = {"imputer", "sensors", "chooser", "estimator", "classifier", "function", "draw"}
# Each key of a sweep, and the methods' own defaults that give way to it.
_REPLACES = {"fractions": ("fractions",), "trials": ("trials", "fixed_splits")}


def load_config(overrides: Layer, config_folders: Sequence[Path] = ()) -> Config:
    """Validate the shipped config, under the working folder's `config.yaml`, under `overrides`.

    A method's `.py` file is looked for in the working folder, then in `config_folders`.
    """
    paths = dict.fromkeys([*map(shipped, _SHIPPED), Path("config.yaml").resolve()])
    layers = [*(_read(path) for path in paths if path.is_file()), overrides]
    scale = next(layer["scale"] for layer in reversed(layers) if "scale" in layer)
    if scale not in _SCALES:
        raise InputError(f"Config: scale: {scale!r} is no scale. {suggestion(scale, _SCALES)}")
    layers = [_at_scale(layer, scale) for layer in layers]
    layers = [_with_method_files(layer, [Path(), *config_folders]) for layer in layers]
    merged = dict(reduce(_merge, layers))
    defaults = _at_scale(_read(shipped(_SWEEP_DEFAULTS)), scale)
    present = _present(merged["datasets"])
    for task in ("flows", "nodes"):
        merged[f"{task}_per_dataset"] = _sweeps_per_dataset(layers, defaults, task, present)
        merged[task] = _completed(merged[task], defaults[task])
    try:
        config = Config.model_validate(merged)
    except ValidationError as error:
        raise InputError(describe_errors(error, Config)) from None
    ours, removed = layers[0]["comparisons"], merged["datasets"].keys() - config.datasets
    comparisons = {
        key: _on_known_datasets(key, config, ours.get(key, {}).get("datasets", ()), removed)
        for key in config.comparisons
    }
    return config.model_copy(update={"comparisons": comparisons})


def _on_known_datasets(
    key: str, config: Config, ours: Collection[str], removed: Collection[str]
) -> Comparison:
    """A user may delete a dataset of `ours`, or reuse its name. Other unknown names are typos."""
    comparison = config.comparisons[key]
    known = [
        name
        for name, entry in config.datasets.items()
        if entry.task == comparison.task
        and not (name in ours and name in CONVERTERS and entry.converter is None)
    ]
    for name in comparison.named_datasets:
        if name not in [*known, *ours, *removed, *comparison.graphs]:
            raise InputError(
                f"Config: comparisons.{key}: no dataset {name!r} has `task: {comparison.task}`. "
                f"{suggestion(name, known)}"
            )
    datasets = tuple(name for name in comparison.datasets if name in known)
    if comparison.own_series:
        datasets += tuple(
            name
            for name, entry in config.datasets.items()
            if may_be_series(name, entry) and name not in datasets
        )
    return comparison.model_copy(update={"datasets": datasets})


def _read(path: Path) -> Layer:
    try:
        with path.open("rb") as file:
            layer = yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(layer, dict):
        raise InputError(f"{path} must hold `key: value` lines.")
    return layer


def _at_scale(layer: Layer, scale: str) -> dict[str, Any]:
    """Replace each `{smoke: …, standard: …, paper: …}` by its value at `scale`, if it has one."""
    chosen = {}
    for key, value in layer.items():
        is_by_scale = isinstance(value, dict) and value and set(value) <= set(_SCALES)
        # A dataset may be called `paper`.
        if is_by_scale and not (key == "datasets" and dict in map(type, value.values())):
            if scale not in value:
                continue
            value = value[scale]
        chosen[str(key)] = _at_scale(value, scale) if isinstance(value, dict) else value
    return chosen


def _with_method_files(layer: Layer, folders: Sequence[Path]) -> dict[str, Any]:
    """Point each `file.py:function` at the first of `folders` that has the file."""
    located = dict(layer)
    for key, value in layer.items():
        if isinstance(value, dict) and key != "parameters":
            located[key] = _with_method_files(value, folders)
        elif key in _FUNCTION_KEYS and isinstance(value, str) and ".py:" in value:
            file, _, function = value.rpartition(":")
            found = [folder / file for folder in folders if (folder / file).is_file()]
            if not found:
                raise InputError(f"Config: {key}: there is no file {file} beside the config.")
            located[key] = f"{found[0]}:{function}"
    return located


def _merge(base: Layer, override: Layer) -> dict[str, Any]:
    merged = dict(base)
    for key, value in override.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            is_benchmark = "converter" in old or old.get("flows") == "simulated"
            is_another_dataset = is_benchmark and "task" in value
            merged[key] = value if is_another_dataset else _merge(old, value)
        elif isinstance(old, dict) and key == "methods" and isinstance(value, list):
            merged[key] = _select(old, value)
        elif value is not None or key not in {
            "datasets",
            "flows",
            "nodes",
            "methods",
            "comparisons",
        }:
            merged[key] = value  # A heading with nothing under it changes nothing.
    return merged


def _select(methods: Layer, names: list[str]) -> dict[str, Any]:
    spelling = {name.casefold(): name for name in methods}
    for name in map(str, names):
        if name.casefold() not in spelling:
            raise InputError(f"Config: methods: no method {name!r}. {suggestion(name, methods)}")
    return {spelling[name.casefold()]: methods[spelling[name.casefold()]] for name in names}


def _present(datasets: Any) -> list[str]:
    entries = datasets.items() if isinstance(datasets, dict) else ()
    return [name for name, entry in entries if isinstance(entry, dict)]


def _sweeps_per_dataset(
    layers: Sequence[Layer], defaults: Layer, task: str, present: Collection[str]
) -> dict[str, Any]:
    own = [layer.get(f"{task}_per_dataset") or {} for layer in layers]
    if not all(isinstance(entries, dict) for entries in own):
        raise InputError(f"Config: {task}_per_dataset: must hold `dataset: settings` lines.")
    names = [name for entries in own for name in entries]
    names += [name for name in defaults[f"{task}_per_dataset"] if name in present]
    return {
        name: _completed(_sweep_on(name, layers, task), _sweep_on(name, [defaults], task))
        for name in dict.fromkeys(names)
    }


def _sweep_on(dataset: str, layers: Sequence[Layer], task: str) -> Any:
    """Within a layer a dataset's own settings win, but a later layer wins over both."""
    merged: dict[str, Any] = {}
    for layer in layers:
        merged = _merge(merged, {task: _sparing_removed(layer.get(task), merged.get(task))})
        merged = _merge(merged, {task: (layer.get(f"{task}_per_dataset") or {}).get(dataset)})
    return merged.get(task)


def _sparing_removed(change: Any, sweep: Any) -> Any:
    """A change to a method's settings does not bring it back where it was removed."""
    removed = [label for label, method in _methods(sweep).items() if method is None]
    if not _methods(change):
        return change
    return change | {
        "methods": {
            label: method
            for label, method in _methods(change).items()
            if label not in removed or (isinstance(method, dict) and _FUNCTION_KEYS & method.keys())
        }
    }


def _completed(sweep: Any, defaults: Layer) -> Any:
    """Fill in what the config leaves out. A sweep's own grid holds for all its methods."""
    if not _methods(sweep):
        return sweep  # Validation will say what is wrong.
    replaced = {own for key, owns in _REPLACES.items() if key in sweep for own in owns}
    methods = dict(sweep["methods"])
    for label, usual in defaults["methods"].items():
        if isinstance(methods.get(label), dict):
            kept = {key: value for key, value in usual.items() if key not in replaced}
            methods[label] = kept | methods[label]
    return {**defaults, **sweep, "methods": methods}


def _methods(sweep: Any) -> dict[str, Any]:
    methods = sweep.get("methods") if isinstance(sweep, dict) else None
    return methods if isinstance(methods, dict) else {}
