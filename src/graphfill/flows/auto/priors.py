"""The numbers that Auto assumes before it sees a reading."""

from collections.abc import Set
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

Part = Literal[
    "routes",
    "local_kernels",
    "trees",
    "plain",
    "downhill",
    "tightened",
    "potential",
    "corridors",
    "variance_slopes",
    "heavy_tails",
    "shrinkage",
    "gross_errors",
    "propensity",
    "rough_supplies",
    "noisy_meters",
    "physics",
    "leaks",
    "series",
    "balances",
    "blending",
]


Probability = Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class PhysicsPriors:
    """How wrong a water or a power model may be. docs/auto-physics.md places each number.

    Attributes:
        common_share: Each of two errors that all demands share, over each one's own error.
        group_share: Likewise for the error that the demands of one pattern share.
        stray_supply: The standard deviation of every node's supply, over the mean demand.
        stray_flow: That of the flow which an edge's law misses, over the mean flow.
        refinement_sd: That of the multiple of a finer model's correction, whose mean is 1.
        meter_floor: That of every flow reading, over the mean flow.
        gauge_error: That of a reading of a head, in metres.
        scale_sd: Of the logarithm of the factor by which any one kind of error differs from this.
        scale_df: While faults are sought, the errors' scale counts as so many readings.
        misfit_df: Degrees of freedom of the Student's t that a misfit follows without a fault.
        switch_share: The probability that a pump or a valve is in another state than modelled.
        outage_chance: The probability that some other edge is.
        leak_chance: The probability that flow goes missing at some node.
        inflow_chance: Likewise that it enters.
        passing_share: The chance of such a fault in a single period, over that of a lasting one.
        leak_size: The median size of either, as a share of all demand.
        leak_taper: Beyond this share, sizes are far rarer than the Cauchy law has them.
    """

    common_share: PositiveFloat = 0.5
    group_share: PositiveFloat = 0.3
    stray_supply: PositiveFloat = 0.05
    stray_flow: PositiveFloat = 0.003
    refinement_sd: PositiveFloat = 0.3
    meter_floor: PositiveFloat = 0.003
    gauge_error: PositiveFloat = 0.1
    scale_sd: PositiveFloat = 0.65
    scale_df: PositiveFloat = 6.0
    misfit_df: PositiveFloat = 50.0
    switch_share: Probability = 0.1
    outage_chance: Probability = 0.03
    leak_chance: Probability = 0.5
    inflow_chance: Probability = 0.01
    passing_share: Probability = 0.1
    leak_size: PositiveFloat = 0.05
    leak_taper: PositiveFloat = 0.2


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class SeriesPriors:
    """What to expect of readings over time. docs/auto-series.md places each number.

    Flows are in units of each meter's own size.

    Attributes:
        pattern_sd: The standard deviation of a wave's amplitude, from which learning starts.
        pattern_df: Degrees of freedom of the factor by which one meter's pattern is stronger.
        pattern_pooling: That waves vary independently counts as so many meters.
        departure_sd: That of a flow about its pattern, until readings show it.
        departure_df: What the other meters show of it counts as so many readings.
        meter_correlation: That of two meters' departures, until readings show it.
        correlation_pooling: That all pairs are equally alike counts as so many periods per meter.
        volatility_df: Degrees of freedom of the Student's t that the lasting part's steps follow,
            and of that for the passing part.
        loss_sd: The standard deviation of the share of its flow that a leaky zone steadily loses.
        least_drift: A gain that slides by less is no fault.
        drift_log_odds: Against a meter's drifting.
    """

    pattern_sd: PositiveFloat = 0.1
    pattern_df: PositiveFloat = 4.0
    pattern_pooling: PositiveFloat = 20.0
    departure_sd: PositiveFloat = 0.3
    departure_df: PositiveFloat = 3.0
    meter_correlation: Annotated[float, Field(ge=0, lt=1)] = 0.5
    correlation_pooling: NonNegativeFloat = 0.3
    volatility_df: tuple[PositiveFloat, PositiveFloat] = (15.0, 5.0)
    loss_sd: PositiveFloat = 0.3
    least_drift: PositiveFloat = 0.1
    drift_log_odds: float = 8.0


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class FlowPriors:
    """The priors of Auto for flows. docs/auto-flows.md places each in the model.

    Flows are in units of the readings' root mean square. Variances of the regression are those of
    the square root of a flow. Slopes are on standardised features.

    Attributes:
        without: The parts to switch off.
        misjudgement: Standard deviation of the log factor by which drivers misjudge a link's cost.
        trip_length: A trip of so many typical links is half as frequent as a very short one.
        trip_horizons: The shares of all destinations within which local trips stay.
        count_slope: Slope of a log count on routes, currents and centrality.
        capacity_slope: Its slope on capacity.
        level_variance: Of the regression's intercept.
        group_variance: Of its terms for the routes, for the structure and for a model's own flows,
            of those for all attributes together, and of its noise.
        local_variance: Of each of its local kernels.
        variance_df: Each of those variances counts as so many degrees of freedom.
        dissimilarity: About minus the log similarity of links that differ in every attribute.
        map_ranges: Ranges of the kernels on the map, in standard deviations of the coordinates.
        road_nugget: The kernel along roads has a range of about 1 / √nugget links.
        leaf_size: The fewest readings in a leaf of a tree.
        size_exponent: A count's standard deviation grows as its expected size to this power.
        signed_size_exponent: Likewise for a signed flow.
        level_sd: How far all expected counts, or all supplies, together may be off, as a share.
        supply_roughness: The median relative error of supplies that the readings contradict.
        exact_log_odds: That supplies which state no error are exact, that such readings are, and in
            judging both, that the other nodes don't leak.
        busy_slopes: Slopes of a signed flow's log variance on routes, currents and the busier end.
        slope_sd: Standard deviation of each slope of an edge's log variance.
        small_leak: A node's leak variance in the plain model, which is FlowSSL's ridge squared.
        usual_leak: The median of that variance in the flexible model.
        open_leak: The same for an open node.
        leak_sd: Standard deviation of the logarithm of a leak variance.
        field_sd: Likewise for the variance of a field.
        field_nugget: Corridors and districts have a range of about 1 / √nugget links.
        potential_nugget: Likewise for the potential.
        turn_sharpness: A turn ties two links by its share of their traffic, to this power.
        edge_df: Degrees of freedom of the Student's t that single edges follow.
        leak_df: Likewise for single leaks.
        region_nugget: Precision of the regional part of the edges' log variance, at each node.
        region_stiffness: The same along each edge.
        tight_log_odds: Of the tightened model against the flexible one.
        plain_log_odds: Likewise for the plain model.
        likelihood_power: No model is quite true, so their evidence is tempered by this power.
        leaky_say: Leaky models have no say in the estimate up to the first weight, and all of it
            from the second.
        repeat_log_odds: The most that equal readings along chains add in favour of no leaks.
        few_readings: With so many, the likelihood has half of its say in the models' weights, and
            in how far estimates are shrunk.
        regression_share: The regression's share in a count, until held-out sites say otherwise.
        caution: Exact conservation, and a sample's being random, are given up only beyond so many
            standard errors.
        gross_share: The probability that a reading is a gross error.
        open_share: The probability that a node is open although nothing says so.
        flipped_share: The share of gross errors that have only the wrong sign.
        gross_scale: Scale of the logistic distribution of the others' log factor.
        sound_df: Median degrees of freedom of a sound reading about its prediction.
        meter_error: Sound meters may be off by this share, whatever the others say. It is also
            twice the median noise of meters that the supplies show not to be exact.
        quantile_readings: The model's own quantile counts as so many held-out readings.
        unrepresented_reach: How far down and up the interval of a count reaches, in multiples of
            the count, where no reading represents it.
        drift: Variance of a count along its own road, over that of its held-out prediction.
        split_sd: How far one direction may be from half of a two-way sum, as a share of that half.
        physics: The priors for a water or a power model.
        series: Those for readings over time.

    Examples:
        Expect one reading in fifty to be grossly wrong, and switch the regression trees off.

        >>> import graphfill
        >>> wary = graphfill.FlowPriors(gross_share=0.02, without={"trees"})
        >>> pipes = [("well", "tee", 100), ("tee", "farm", 30), ("tee", "mill", None)]
        >>> graphfill.impute_flows(pipes, priors=wary).table["flow"].round().tolist()
        [100.0, 30.0, 70.0]
    """

    without: Set[Part] = frozenset()

    misjudgement: NonNegativeFloat = 0.3
    trip_length: PositiveFloat = 10.0
    trip_horizons: tuple[PositiveFloat, ...] = (0.1, 0.4)

    count_slope: float = 0.15
    capacity_slope: float = 0.4
    level_variance: PositiveFloat = 0.1
    group_variance: PositiveFloat = 0.02
    local_variance: PositiveFloat = 0.01
    variance_df: PositiveFloat = 0.5
    dissimilarity: NonNegativeFloat = 3.0
    map_ranges: tuple[PositiveFloat, ...] = (0.1, 0.7)
    road_nugget: PositiveFloat = 0.002
    leaf_size: PositiveInt = 5

    size_exponent: NonNegativeFloat = 0.75
    signed_size_exponent: NonNegativeFloat = 0.5
    level_sd: NonNegativeFloat = 0.3
    supply_roughness: PositiveFloat = 0.15
    exact_log_odds: float = 1.0
    busy_slopes: tuple[float, float, float] = (0.1, 0.2, -0.3)
    slope_sd: PositiveFloat = 0.4
    small_leak: PositiveFloat = 0.01
    usual_leak: PositiveFloat = 0.03
    open_leak: PositiveFloat = 1.0
    leak_sd: PositiveFloat = 2.0
    field_sd: PositiveFloat = 1.8
    field_nugget: PositiveFloat = 0.02
    potential_nugget: PositiveFloat = 1e-4
    turn_sharpness: PositiveFloat = 4.0
    edge_df: PositiveFloat = 4.0
    leak_df: PositiveFloat = 3.0
    region_nugget: PositiveFloat = 1.0
    region_stiffness: NonNegativeFloat = 2.0

    tight_log_odds: float = 4.0
    plain_log_odds: float = 2.0
    likelihood_power: PositiveFloat = 0.5
    leaky_say: tuple[float, float] = (0.4, 0.8)
    repeat_log_odds: float = 4.0
    few_readings: PositiveFloat = 5.0
    regression_share: NonNegativeFloat = 0.5
    caution: NonNegativeFloat = 2.0

    gross_share: Annotated[float, Field(gt=0, lt=0.5)] = 0.003
    open_share: Annotated[float, Field(gt=0, lt=1)] = 0.02
    flipped_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    gross_scale: PositiveFloat = 1.4
    sound_df: PositiveFloat = 4.0
    meter_error: NonNegativeFloat = 0.02

    quantile_readings: PositiveFloat = 10.0
    unrepresented_reach: tuple[NonNegativeFloat, NonNegativeFloat] = (2**0.5, 0.5**0.5)
    drift: NonNegativeFloat = 0.1
    split_sd: NonNegativeFloat = 0.25

    physics: PhysicsPriors = PhysicsPriors()
    series: SeriesPriors = SeriesPriors()

    def has(self, part: Part) -> bool:
        return part not in self.without


DEFAULT_PRIORS = FlowPriors()
