"""The sizes past which an input is refused, before it fills the memory."""

from graphfill.errors import InputError

MAX_NODES = 50_000_000
MAX_EDGES = 200_000_000
MAX_BYTES = 4 * 2**30
# In a table, and in the array of periods by edges.
MAX_CELLS = 500_000_000
MAX_COLUMNS = 20_000
# Real networks shrink to a tenth or so. Small files may be packed as tightly as they like.
MAX_PACKING_RATIO = 250
ALWAYS_UNPACKED_BYTES = 64 * 2**20


def check_count(name: str, count: float, what: str, limit: int) -> None:
    if count > limit:
        raise InputError(f"{name} has {count:,.0f} {what}; the limit is {limit:,}.")


def check_unpacking(name: str, unpacked: int, packed: int) -> None:
    if unpacked > MAX_BYTES:
        raise InputError(f"{name} holds more than {MAX_BYTES // 2**30} GiB, which is the limit.")
    if unpacked > max(ALWAYS_UNPACKED_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to over {MAX_PACKING_RATIO} times its size, which is the limit. "
            "If it is sound, unpack it first."
        )
