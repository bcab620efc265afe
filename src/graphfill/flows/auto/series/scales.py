"""Put all meters on one scale, on which they scatter about evenly at high and at low flow."""

from dataclasses import dataclass

import numpy as np

from graphfill.support.arrays import Floats, Ints, Mask

# Below about this share of a meter's size, the scale is linear whatever its power.
FLOOR = 0.05
SIZE_ROUNDS = 6
SWITCHING = 3.0


@dataclass(frozen=True, eq=False)
class Scale:
    """A Box–Cox transform of each meter's flow over its `size`, mirrored for negative values.

    Attributes:
        size: Signed, so that the way an edge is drawn makes no difference.
        power: 1 is linear, and 0 the logarithm.
        limit: The largest multiple of its size that a flow can be.
    """

    size: Floats
    power: Floats
    limit: float

    def __getitem__(self, meters: Ints) -> "Scale":
        return Scale(self.size[meters], self.power[meters], self.limit)

    @staticmethod
    def joined(scales: list["Scale"]) -> "Scale":
        size, power = np.hstack([[scale.size, scale.power] for scale in scales])
        return Scale(size, power, max(scale.limit for scale in scales))

    def of(self, flow: Floats) -> Floats:
        share, power = flow / self.size, np.maximum(self.power, 1e-6)
        return np.sign(share) * ((np.abs(share) + FLOOR) ** power - FLOOR**power) / power

    def flow(self, scaled: Floats) -> Floats:
        power = np.maximum(self.power, 1e-6)
        highest = (self.limit + FLOOR) ** power
        share = np.minimum(np.abs(scaled) * power + FLOOR**power, highest) ** (1 / power)
        return np.sign(scaled) * (share - FLOOR) * self.size

    def moments(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """Those of the flow, from those of a normal on the scale, by Gauss–Hermite quadrature."""
        reach = np.sqrt(3 * variance)
        low, middle, high = self.flow(mean - reach), self.flow(mean), self.flow(mean + reach)
        flow = (low + 4 * middle + high) / 6
        return flow, ((low - flow) ** 2 + 4 * (middle - flow) ** 2 + (high - flow) ** 2) / 6

    def slope(self, flow: Floats) -> Floats:
        """The size of the derivative of `of`."""
        return (np.abs(flow / self.size) + FLOOR) ** (self.power - 1) / np.abs(self.size)


def switches(share: Floats) -> Mask:
    """The meters that are far more often at rest than at part of their size, as pumps are."""
    resting, partial = (np.sum(np.abs(share) < limit, axis=0) for limit in (FLOOR, 0.5))
    return resting > SWITCHING * (partial - resting + 1)


def sizes(values: Floats) -> Floats:
    """Each meter's mean absolute flow, allowing for how busy the periods were that it read."""
    read, amount = ~np.isnan(values), np.abs(np.nan_to_num(values))
    # A meter with one reading can't say how busy its period was.
    say = read * (1 - 1 / np.maximum(read.sum(axis=0), 1)) * amount.any(axis=0)
    busy = np.ones(len(values))
    for _ in range(SIZE_ROUNDS):
        size = amount.sum(axis=0) / np.maximum(busy @ read, 1e-300)
        size[size == 0] = np.median(size[size > 0]) if size.any() else 1.0
        busy = ((say * amount) @ (1 / size) + FLOOR) / (say.sum(axis=1) + FLOOR)
        busy /= busy.mean()
    direction = np.nansum(values * np.linspace(1, 1.001, len(values))[:, None], axis=0)
    return np.where(direction < 0, -size, size)
