"""The steps after all trials are read: exclusion of suspect results, then derived metrics."""

from collections.abc import Collection

from reporter.ingest.derived import derive_metrics
from reporter.ingest.suspects import find_suspects
from reporter.model.observations import Observations
from reporter.spec import Spec


def postprocess_observations(observations: Observations, spec: Spec, temporary_names: Collection[str]) -> Observations:
    """Return the final observations, without the metrics `temporary_names`, which only formulas read."""
    observations = observations.exclude_suspects(find_suspects(observations, spec.data.group))
    observations = derive_metrics(observations, spec, temporary_names)
    names = [name for name in observations.metrics if name not in temporary_names]
    read_names = [name for name in names if not (name in spec.metrics and spec.metrics[name].is_derived)]
    # A derived metric follows the metrics of the key before it in the spec.
    key_indices = {key: index for index, key in enumerate(spec.metrics)}
    sort_keys, index = {}, -1
    for name in read_names:
        index = max(index, key_indices.get(name, key_indices.get(name.rpartition(" (")[0], index)))
        sort_keys[name] = index
    return observations.select_metrics(sorted(names, key=lambda name: sort_keys.get(name, key_indices.get(name, -1))))
