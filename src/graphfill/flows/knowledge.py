"""What is known about a flow network besides its readings."""

from dataclasses import dataclass

from graphfill.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Knowledge:
    """Each array has one entry per node or per edge; NaN, or no array, means not known.

    Attributes:
        boundary: Nodes where any amount of flow may enter or leave.
        supply: Expected net inflow from outside at each node; demand is negative.
        supply_error: Standard deviation of `supply`; 0 makes it exact.
        nonnegative: Whether edges are one-way links, whose flows can't be negative.
        capacity: Largest possible magnitude of each edge's flow.
        reading_error: Standard deviation of each edge's reading.
        resistance: Hydraulic or electrical resistance of each edge, up to one common factor.
        resistance_exponent: Head loss is resistance · |flow|^exponent: 1 for power lines, 1.852
            under Hazen-Williams, 2 under Darcy-Weisbach.
        travel_cost: Free-flow time or length of each road.
        closed: Edges that carry no flow.
        summed: Pairs of edges, shape (n_pairs, 2), that are counted together. The reading of each
            is half of the count, and their errors add in quadrature.
    """

    boundary: Mask | None = None
    supply: Floats | None = None
    supply_error: Floats | None = None
    nonnegative: bool = False
    capacity: Floats | None = None
    reading_error: Floats | None = None
    resistance: Floats | None = None
    resistance_exponent: float = 1.0
    travel_cost: Floats | None = None
    closed: Mask | None = None
    summed: Ints | None = None
