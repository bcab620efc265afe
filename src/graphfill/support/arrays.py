"""Names for the kinds of array that the numerics exchange."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = Floats | sparse.csr_array
# Floats for numbers, and integers for the codes of categories.
Attribute: TypeAlias = NDArray[Any]
# Shapely's points or lines, and None for what has no place.
Geometries: TypeAlias = NDArray[np.object_]
