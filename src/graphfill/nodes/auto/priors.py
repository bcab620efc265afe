"""The numbers that Auto assumes before it sees a label."""

from collections.abc import Set
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

Share = Annotated[float, Field(gt=0, lt=1)]
Part = Literal[
    "poisson",
    "smoothed_poisson",
    "short_walks",
    "even_walks",
    "harmonic",
    "twins",
    "even_blocks",
    "odd_blocks",
    "degree_ridge",
    "spectral_ridge",
    "coarse_ridge",
    "joint_ridge",
    "direction_ridge",
    "own_ridge",
    "near_ridge",
    "diffused_ridge",
    "context_ridge",
    "screening",
    "tallies",
    "boosting",
    "label_shift",
    "unlike_nodes",
    "null_model",
    "edge_odds",
]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class ClassPriors:
    """The priors of Auto for classes. docs/auto-classes.md places each in the model.

    A weight is a base learner's coefficient in a conditional logit. Its prior is normal, cut off at
    zero, and centred on zero unless a mean is given here. Odds are against the communities.

    Attributes:
        without: The parts to switch off: any base learners; `null_model`, the component in which
            the graph tells nothing; `edge_odds`, without which regions and blocks have odds 1;
            and `label_shift` and `unlike_nodes`, which correct for labels that are no fair sample.
        weight_sd: Standard deviation of the weights of communities, regions and blocks.
        base_rate_weight: Mean for the base rates, among communities. It is below 1 because the
            walks already favour a class with more labels.
        poisson_weight: Mean for Poisson learning, among communities.
        smoothed_poisson_weight: Mean for its average over the neighbours, among communities.
        harmonic_weight: Mean for the harmonic function, among communities.
        even_blocks_weight: Mean for the block model started from even walks, among communities.
        odd_blocks_weight: Mean for the block model started from odd paths, among communities.
        region_weight: Mean for the harmonic function, among regions.
        block_weight: Mean for a block model, in its own component.
        diffused_weight: Mean for the regression on diffused attributes, in its own component.
        lone_weight: Mean for any other learner of attributes or direction, in its own component.
        lone_weight_sd: Standard deviation of the weights in those components.
        power_sd: Standard deviation of the power of the mixed probabilities, whose mean is 1.
        concentration: The Dirichlet prior of the components' shares counts as so many labels.
        null_odds: Odds that the graph tells nothing.
        null_labels: If so many labels are predicted no better than by the base rates, it is even
            odds that there is no pattern at all.
        region_odds: Odds of regions, if Poisson learning's classes cut no edge.
        min_block_odds: Least odds of a block model.
        max_block_odds: Greatest odds of a block model.
        diffused_odds: Odds that the diffused attributes alone tell the class.
        lone_odds: The same for any other learner of attributes or direction.
        odds_exponent: The power of a fit to the edges that gives odds.
        few_edges: With so many edges, the odds of a block model are halved.
        assortative_modularity: Blocks of higher modularity are communities themselves.
        assortative_penalty: Their fit is divided by this. They were fitted to the edges, so they
            explain those better than Poisson learning does even where they are worse classes.
        class_pseudocount: Labels added to each class in the base rates' score.
        twin_pseudocount: Labels, split as the base rates are, added to each group of twins.
        walk_pseudocount: Walks added at each node, as a share of the mean number that arrive.
        contamination: Share of the base rates in a learner's posterior, so that none rules out a
            class.
        sharpness: Inverse temperature that turns a unit vector of scores into probabilities.
        ridge_gain: A ridge regression's prediction y has the score sinh(gain · y).
        restart: The chance that a walk which diffuses attributes returns to its start.
        even_chance: The chance that all classes are of one size.
        shift_chance: The chance that some classes were likelier to get labeled than others.
        quota_chance: The same if all classes have as many labels.
        rarity: Nodes are unlike the labeled ones where labels are so many times rarer than overall.
        doubt: The chance that what the labels show does not hold for such a node.
        compatibility_pseudocount: Edges for each class that the estimated classes add to those
            seen at labeled nodes, in the compatibilities.
        horizon: A node with no label within so many edges is unknown.

    Examples:
        Give no class to a node that is more than two edges away from every label.

        >>> import graphfill
        >>> near = graphfill.ClassPriors(horizon=2)
        >>> chain = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]
        >>> result = graphfill.classify_nodes(chain, {"a": "red", "b": "blue"}, priors=near)
        >>> result.table["status"].tolist()
        ['given', 'given', 'estimated', 'estimated', 'unknown']
    """

    without: Set[Part] = frozenset()

    weight_sd: PositiveFloat = 0.5
    base_rate_weight: NonNegativeFloat = 0.5
    poisson_weight: NonNegativeFloat = 1.5
    smoothed_poisson_weight: NonNegativeFloat = 0.5
    harmonic_weight: NonNegativeFloat = 0.7
    even_blocks_weight: NonNegativeFloat = 0.3
    odd_blocks_weight: NonNegativeFloat = 0.15
    region_weight: NonNegativeFloat = 3.0
    block_weight: NonNegativeFloat = 1.5
    diffused_weight: NonNegativeFloat = 3.0
    lone_weight: NonNegativeFloat = 2.0
    lone_weight_sd: PositiveFloat = 1.0

    power_sd: PositiveFloat = 0.25
    concentration: PositiveFloat = 2.0
    null_odds: NonNegativeFloat = 0.2
    null_labels: PositiveFloat = 5.0
    region_odds: NonNegativeFloat = 2.0
    min_block_odds: NonNegativeFloat = 0.07
    max_block_odds: NonNegativeFloat = 4.0
    diffused_odds: NonNegativeFloat = 2.0
    lone_odds: NonNegativeFloat = 0.25
    odds_exponent: PositiveFloat = 4.0
    few_edges: NonNegativeFloat = 200.0
    assortative_modularity: float = 0.1
    assortative_penalty: PositiveFloat = 7.0

    class_pseudocount: NonNegativeFloat = 4.0
    twin_pseudocount: PositiveFloat = 0.3
    walk_pseudocount: PositiveFloat = 0.1
    contamination: Share = 0.03
    sharpness: PositiveFloat = 4.0
    ridge_gain: PositiveFloat = 2.5
    restart: Share = 0.15

    even_chance: Share = 0.1
    shift_chance: Share = 0.02
    quota_chance: Share = 0.5
    rarity: Annotated[float, Field(gt=1)] = 5.0
    doubt: Annotated[float, Field(ge=0, lt=1)] = 0.5

    compatibility_pseudocount: NonNegativeFloat = 300.0
    horizon: PositiveInt = 100

    def has(self, part: str) -> bool:
        return part not in self.without


DEFAULT_PRIORS = ClassPriors()
