"""Keep what was derived from an immutable object for as long as the object lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(function: Function) -> Function:
    """Cache `function(owner, *hashable)` on `owner`, so that sweeps compute it once."""

    @wraps(function)
    def recall(owner: Any, *args: Any, **kwargs: Any) -> Any:
        memory = vars(owner).setdefault("_remembered", {})
        key = (function, args, tuple(sorted(kwargs.items())))
        if key not in memory:
            memory[key] = function(owner, *args, **kwargs)
        return memory[key]

    return cast(Function, recall)
