"""Every method that the config can name: the library's, and the pipeline's own rivals to them."""

from graphfill.bench.experiments.baselines import FLOW_BASELINES
from graphfill.bench.experiments.node_baselines import NODE_BASELINES
from graphfill.bench.experiments.references import PROBES, REFERENCES
from graphfill.flows.methods import IMPUTERS
from graphfill.nodes.methods import CLASSIFIERS, ESTIMATORS
from graphfill.support.validation import Function

FLOW_METHODS: dict[str, Function] = {**IMPUTERS, **FLOW_BASELINES}
ALL_CLASSIFIERS: dict[str, Function] = {**CLASSIFIERS, **NODE_BASELINES}
ALL_ESTIMATORS: dict[str, Function] = {**ESTIMATORS, **REFERENCES}
NODE_METHODS: dict[str, Function] = {**ALL_CLASSIFIERS, **ALL_ESTIMATORS, **PROBES}
