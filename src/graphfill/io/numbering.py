"""Number the nodes of an edge list by first appearance, row by row.

pandas does it for any ids. That can take as long as the rest of a large job (see the limits in
docs/formats.md), so integers and short text become rows of 64-bit words, which a kernel numbers.
"""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute as pc

from graphfill.io.ids import merged, spelled
from graphfill.support.arrays import Ints
from graphfill.support.jit import kernel, map_threads

Words: TypeAlias = NDArray[np.uint64]

# Below this many edges, pandas takes less time than loading the kernels.
MANY_EDGES = 50_000
_MAX_WORDS = 5
_BLOCK = 512
# Text is padded with the byte 0xFF, which UTF-8 never uses. Entry i pads a word of i bytes.
_PADDING = np.array([2**64 - 256**count for count in range(9)], dtype=np.uint64)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


def number_nodes(source: pd.Series, target: pd.Series) -> tuple[Ints, Ints, pd.Index]:
    """Tails, heads, and each node's id. No id may be missing."""
    if source.dtype != target.dtype:
        source, target = source.astype(object), target.astype(object)
    number = _number_any
    if isinstance(source.dtype, np.dtype) and source.dtype.kind in "iu":
        number = _number_integers
    elif isinstance(source.dtype, pd.StringDtype) and len(source) >= MANY_EDGES:
        number = _number_text
    (tail, head), ids = number(source, target)
    if alike := merged(ids):
        group, firsts = alike
        return group[tail], group[head], ids[firsts]
    return tail, head, ids


def _number_any(source: pd.Series, target: pd.Series) -> tuple[Ints, pd.Index]:
    row_by_row = np.arange(2 * len(source)).reshape(2, -1).T.ravel()
    ends = pd.concat([source, target], ignore_index=True).take(row_by_row)
    codes = pd.factorize(spelled(ends) if ends.dtype == object else ends)[0]
    first = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    ids = pd.Index(ends.array.take(first), tupleize_cols=False)
    if isinstance(ids, pd.CategoricalIndex):
        ids = ids.astype(ids.categories.dtype)
    return codes.reshape(-1, 2).T.copy(), ids


def _number_integers(source: pd.Series, target: pd.Series) -> tuple[Ints, pd.Index]:
    ends = np.stack([source.to_numpy(), target.to_numpy()], axis=1).ravel()
    if len(source) < MANY_EDGES:
        codes, ids = pd.factorize(ends)
        return codes.reshape(-1, 2).T.copy(), pd.Index(ids, copy=False)
    numbers, words = _number_words(ends.astype(np.int64, copy=False).view(np.uint64)[:, None])
    return numbers, pd.Index(words.ravel().astype(ends.dtype), copy=False)


def _number_text(source: pd.Series, target: pd.Series) -> tuple[Ints, pd.Index]:
    ends = [pa.chunked_array(pa.array(end.array, pa.large_string())) for end in (source, target)]
    width = 1 + (max(pc.max(pc.binary_length(text)).as_py() for text in ends) - 1) // 8
    if not 1 <= width <= _MAX_WORDS:
        return _number_any(source, target)
    words = np.empty((2 * len(source), width), np.uint64)
    map_threads(lambda side: _write_words(ends[side], words[side::2]), range(2))
    numbers, words = _number_words(words)
    return numbers, pd.Index(pd.array(_as_text(words), source.dtype))


def _write_words(text: pa.ChunkedArray, words: Words) -> None:
    row, width = 0, words.shape[1]
    for chunk in filter(len, text.chunks):
        _, offsets, characters = chunk.buffers()
        starts = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
        used = np.frombuffer(characters, np.uint8)[starts[0] : starts[-1]]
        stream = np.empty(used.size // 8 + width + 1, np.uint64)
        stream.view(np.uint8)[: used.size] = used
        _cut_into_words(stream, starts, words[row:])
        row += len(chunk)


def _as_text(words: Words) -> Any:
    characters = words.view(np.uint8)
    used = characters != 0xFF
    offsets = np.zeros(len(words) + 1, np.int64)
    np.cumsum(sum(np.bitwise_count(used.view(np.uint64)).T), out=offsets[1:])
    buffers = pa.py_buffer(offsets), pa.py_buffer(characters[used])
    return pa.LargeStringArray.from_buffers(len(words), *buffers)


@kernel
def _cut_into_words(stream: Words, starts: Ints, words: Words) -> None:
    """Row i of `words` gets the bytes from `starts[i]` to `starts[i + 1]`, which span words."""
    for row in range(starts.size - 1):
        start, length = starts[row] - starts[0], starts[row + 1] - starts[row]
        first, shift = start >> 3, np.uint64(8 * (start & 7))
        for word in range(words.shape[1]):
            low = stream[first + word] >> shift
            high = stream[first + word + 1] << np.uint64(1) << (np.uint64(63) - shift)
            words[row, word] = low | high | _PADDING[min(max(length - 8 * word, 0), 8)]


def _number_words(words: Words) -> tuple[Ints, Words]:
    """From each edge's two rows of words: the ends' numbers, and the distinct rows in order."""
    bits = (3 * len(words) // 2).bit_length()
    multiplier, shift = _GOLDEN_RATIO, 64 - bits
    if words.shape[1] == 1 and (largest := int(words.max())) < 2**bits:
        # Small numbers serve as their own slots, in a table that stays in the cache.
        bits, multiplier, shift = largest.bit_length(), np.uint64(1), 0
    numbers = np.empty((2, len(words) // 2), np.int64)
    count = _look_up(words, np.zeros(2**bits, np.uint32), multiplier, np.uint64(shift), numbers)
    return numbers, words[:count]


@kernel
def _look_up(
    words: Words, slots: Ints, multiplier: np.uint64, shift: np.uint64, numbers: Ints
) -> int:
    """Hash with linear probing, and move the distinct rows to the front. Returns their count.

    A slot holds a distinct row's position plus one. The rows of a block first try their own slot
    without branching, so that they all wait for memory at once.
    """
    count, width = 0, words.shape[1]
    homes, guesses = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(words), _BLOCK):
        block = words[start : start + _BLOCK]
        for row in range(len(block)):
            mixed = block[row, 0] * multiplier
            for word in range(1, width):
                mixed = ((mixed ^ mixed >> np.uint64(29)) + block[row, word]) * multiplier
            homes[row] = mixed >> shift
        for row in range(len(block)):
            guesses[row] = slots[homes[row]]
        for word in range(width if shift else 0):
            for row in range(len(block)):
                guesses[row] *= words[np.int64(guesses[row]) - 1, word] == block[row, word]
        for row in range(len(block)):
            slot, found = np.int64(homes[row]), guesses[row]
            while found == 0:
                found = slots[slot]
                if found == 0:
                    for word in range(width):
                        words[count, word] = block[row, word]
                    count += 1
                    found = slots[slot] = np.uint32(count)
                    break
                for word in range(width):
                    if words[found - 1, word] != block[row, word]:
                        found, slot = np.uint32(0), (slot + 1) & (slots.size - 1)
                        break
            numbers[row & 1, (start + row) >> 1] = found - 1
    return count
