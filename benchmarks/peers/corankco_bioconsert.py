# /// script
# requires-python = ">=3.15"
# dependencies = ["corankco==7.2.0", "numba==0.68.1"]
# ///
"""Times corankco's BioConsert heuristic, including its compilation."""

import time

import corankco
from measurement import answer_request


def measure_bioconsert(orders):
    """Return the consensus `order` of the ballots in `orders`, and the CPU `seconds`."""
    start = time.process_time()
    dataset = corankco.Dataset.from_raw_list([[{item} for item in order] for order in orders])
    scheme = corankco.ScoringScheme.get_unifying_scoring_scheme()
    consensus = corankco.BioConsert().compute_consensus_rankings(dataset, scheme, True)
    order = [item.value for tie in consensus.consensus_rankings[0] for item in tie]
    return {"order": order, "seconds": time.process_time() - start}


if __name__ == "__main__":
    answer_request(measure_bioconsert)
