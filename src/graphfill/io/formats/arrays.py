"""Networks as arrays: pairs of nodes, PyTorch Geometric's `Data`, and npz and npy files."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfill.errors import InputError
from graphfill.io.edge_lists import assemble, from_edge_list
from graphfill.io.files import File, reading_as
from graphfill.io.formats.matrices import from_matrix
from graphfill.io.limits import MAX_NODES, check_count, check_unpacking
from graphfill.io.network import Network
from graphfill.io.options import ReadOptions
from graphfill.io.splits import MASK_ARRAYS, splits_in_arrays
from graphfill.io.tables.table import Table

_LABELS = ("labels", "node_labels", "label", "y")
_PER_EDGE = {"flow": "flow", "weight": "weight", "edge_weight": "weight"}
_FEATURES = ("x", "node_features", "features", "node_feat", "attr_matrix")
_SPARSE_FEATURES = ("attr_", "attr_matrix.")
_OF_PYG = ("edge_index", *_FEATURES, "train_mask", "num_nodes", *_LABELS, *_PER_EDGE)


def named_arrays(source: Any) -> dict[str, Any] | None:
    """The arrays of a PyG `Data`, or of a dict or an open npz file with the same names."""
    if isinstance(source, dict | np.lib.npyio.NpzFile):
        found = {name: source.get(name) for name in _OF_PYG}
    else:
        found = {name: getattr(source, name, None) for name in _OF_PYG}
    if found["edge_index"] is None:
        return None
    return {
        name: array if name in _FEATURES else np.asarray(array)
        for name, array in found.items()
        if array is not None
    }


def from_pairs(source: Any, options: ReadOptions, name: str) -> Network:
    """A row per edge, with its ends and perhaps its flow; an edge_index; or a square matrix."""
    if hasattr(source, "__array__") and (array := np.asarray(source)).ndim > 1:
        return _from_array(array, options, name)
    rows = list(source)
    if not all(np.iterable(row) and not isinstance(row, str) for row in rows):
        raise InputError(f"{name} must hold pairs of nodes, such as [('a', 'b'), ('b', 'c')].")
    if _may_be_no_edges(rows):
        return _from_array(np.array(rows), options, name, may_be_rows=True)
    if rows and all(len(row) == 3 and isinstance(row[2], Mapping) for row in rows):
        frame = pd.DataFrame([{**data, "source": u, "target": v} for u, v, data in rows])
    else:
        frame = pd.DataFrame(list(map(tuple, rows)), dtype=object).infer_objects()
    return from_edge_list(replace(Table.of(name, frame), decimal=options.decimal), options)


def _may_be_no_edges(rows: list[Any]) -> bool:
    """Whether these are lists of numbers in the shape of an edge_index or of a square matrix."""
    width, *other_widths = set(map(len, rows)) or {0}
    if other_widths or width < 3 or len(rows) not in (2, width) or isinstance(rows[0], tuple):
        return False
    return np.array(rows).dtype.kind in "biuf"


def _from_array(array: Any, options: ReadOptions, name: str, may_be_rows: bool = False) -> Network:
    if array.ndim > 2:
        raise InputError(f"{name} has shape {array.shape}, but must hold pairs of nodes.")
    n_rows, width = array.shape
    is_square = n_rows == width and array.dtype.kind in "biuf"
    if is_square and (width > 3 or array.dtype == bool):
        return from_matrix(sparse.coo_array(array.astype(float)), options, name)
    is_whole = array.dtype.kind in "iu"
    if n_rows == 2 and (width > 3 or (width == 3 and is_whole and not may_be_rows)):
        array = array.T
    elif (
        (is_square and not array.diagonal().any())
        or (array.shape == (2, 2) and array[0, 1] != array[1, 0])
        or (array.shape == (2, 3) and is_whole)
    ):
        raise InputError(
            f"{name} has shape {array.shape}, so its rows may or may not be edges. Give a list of "
            "tuples, a dict with the key edge_index, or a SciPy sparse matrix."
        )
    # Numbers from 0 with few gaps are positions, as in an array of labels. Others are ids.
    is_dense = is_whole and array.size and array.min() == 0 and array.max() < 2 * array.size
    if is_dense and array.shape[1] == 2:
        return from_arrays({"edges": array}, options, name)
    frame = pd.DataFrame(array).infer_objects()
    if array.dtype.kind == "f" and np.all(array[:, :2] % 1 == 0):
        frame = frame.astype(dict.fromkeys(frame.columns[:2], np.int64))
    return from_edge_list(Table.of(name, frame), options)


def read_npy(file: File, options: ReadOptions) -> Network:
    return from_pairs(stored_array(file), options, file.name)


def read_npy_table(file: File, options: ReadOptions, ids: pd.Index | None = None) -> Table:
    return Table.of(file.name, pd.DataFrame(stored_array(file)))


def stored_array(file: File) -> Any:
    with reading_as(file.name, "npy"):
        array = np.load(io.BytesIO(file.data), allow_pickle=False)
        if array.ndim not in (1, 2):
            raise ValueError(f"it has {array.ndim} dimensions")
        return array


def read_npz(file: File, options: ReadOptions) -> Network:
    """Features are unpacked only when a job asks for them."""
    with _opened(file, with_features=False) as stored:
        wanted = {"edges", *MASK_ARRAYS, str(options.label_column), *_OF_PYG}
        arrays = {key: stored[key] for key in stored if key in wanted and not _is_feature(key)}
        if "edges" in stored or "edge_index" in stored:
            network = from_arrays(arrays, options, file.name)
        else:
            network = _with_node_arrays(_stored_matrix(file, stored, options), arrays, options)
        if any(key in stored for key in _FEATURES) or _prefix(stored, _SPARSE_FEATURES):
            return replace(network, stored_features=partial(npz_features, file))
        return network


def npz_features(file: File) -> Any:
    """The matrix under a usual name, or the file's only one."""
    with _opened(file, with_features=True) as stored:
        if key := next((key for key in _FEATURES if key in stored), None):
            return stored[key]
        if (prefix := _prefix(stored, (*_SPARSE_FEATURES, ""))) is not None:
            return _sparse_matrix(file, stored, prefix)
        if len(stored.files) == 1:
            return stored[stored.files[0]]
        raise InputError(
            f"{file.name} holds {', '.join(stored.files)}, but no array called x or features, and "
            "no matrix from scipy.sparse.save_npz."
        )


def _is_feature(key: str) -> bool:
    return key == "x" or "feat" in key or key.startswith("attr_")


@contextmanager
def _opened(file: File, *, with_features: bool) -> Iterator[Any]:
    """Arrays of Python objects are never loaded, because unpickling runs code."""
    with reading_as(file.name, "npz"), np.load(io.BytesIO(file.data), allow_pickle=False) as stored:
        size = sum(
            entry.file_size
            for entry in stored.zip.infolist()
            if with_features or not _is_feature(entry.filename.removesuffix(".npy"))
        )
        check_unpacking(file.name, size, len(file.data))
        yield stored


def from_arrays(arrays: Mapping[str, Any], options: ReadOptions, name: str) -> Network:
    """Nodes are numbered from 0, whether or not an edge touches them."""
    key = "edges" if "edges" in arrays else "edge_index"
    ends = arrays[key] if key == "edges" else arrays[key].T
    if ends.ndim != 2 or ends.shape[1] != 2 or ends.dtype.kind not in "iu" or (ends < 0).any():
        raise InputError(f"{name}: {key} must hold pairs of node numbers from 0 up.")
    per_node = [each for each in (_label_key(arrays, options), "train_mask") if each in arrays]
    sizes = [len(np.atleast_1d(arrays[each])) for each in per_node]
    if features := next((each for each in _FEATURES if each in arrays), None):
        sizes += np.shape(arrays[features])[:1]
    sizes += [int(arrays["num_nodes"])] if "num_nodes" in arrays else []
    n_nodes = max([*sizes, int(ends.max(initial=0)) + 1])
    check_count(name, n_nodes, "nodes", MAX_NODES)
    with reading_as(name, "a graph"):
        columns = {column: arrays[each] for each, column in _PER_EDGE.items() if each in arrays}
        table = Table.of(name, pd.DataFrame(columns, index=range(len(ends))), "edge")
    tail, head = np.ascontiguousarray(ends.T, dtype=np.int64)
    network = assemble(table, options, tail, head, pd.RangeIndex(n_nodes))
    network = replace(
        network,
        n_numbered=n_nodes if sizes else None,
        stored_features=partial(arrays.get, features) if features else None,
    )
    return _with_node_arrays(network, arrays, options)


def _label_key(arrays: Mapping[str, Any], options: ReadOptions) -> str:
    return next((key for key in (str(options.label_column), *_LABELS) if key in arrays), "")


def _with_node_arrays(network: Network, arrays: Mapping[str, Any], options: ReadOptions) -> Network:
    n_nodes, columns = network.graph.n_nodes, {}

    def per_node(key: str) -> Any:
        if (array := arrays[key]).shape[:1] != (n_nodes,):
            raise InputError(
                f"{network.name} has {n_nodes} nodes, but {key} of shape {array.shape}."
            )
        return array.reshape(n_nodes, -1)

    if key := _label_key(arrays, options):
        if (labels := per_node(key)).shape[1] != 1:
            raise InputError(f"{network.name}: {key} must hold one class for each node.")
        columns[key if key == options.label_column else "label"] = labels.ravel()
    masks = arrays["train_masks"].reshape(-1, n_nodes) if "train_masks" in arrays else []
    if "train_mask" in arrays:
        masks = per_node("train_mask").T.astype(bool)
        columns["train_mask"] = masks[0]
    network = replace(network, fixed_splits=splits_in_arrays(arrays, n_nodes, network.name))
    seed_sets = tuple(np.flatnonzero(mask) for mask in masks)
    return replace(network, node_columns=pd.DataFrame(columns), seed_sets=seed_sets)


def _prefix(stored: Any, usual: tuple[str, ...]) -> str | None:
    return next((prefix for prefix in usual if f"{prefix}shape" in stored), None)


def _stored_matrix(file: File, stored: Any, options: ReadOptions) -> Network:
    if (prefix := _prefix(stored, ("adj_", "adj_matrix.", ""))) is None:
        raise InputError(
            f"{file.name} holds {', '.join(stored.files)}, but no edges, no adj_* arrays "
            "and no matrix from scipy.sparse.save_npz."
        )
    return from_matrix(_sparse_matrix(file, stored, prefix), options, file.name)


def _sparse_matrix(file: File, stored: Any, prefix: str) -> Any:
    shape = tuple(stored[f"{prefix}shape"])
    check_count(file.name, max(shape), "nodes", MAX_NODES)
    if prefix:
        parts = tuple(stored[prefix + part] for part in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(parts, shape=shape)
    else:
        matrix = sparse.load_npz(io.BytesIO(file.data))
    if hasattr(matrix, "check_format"):
        matrix.check_format()
    return matrix
