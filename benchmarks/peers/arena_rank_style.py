# /// script
# requires-python = "==3.14.*"
# dependencies = ["arena-rank==0.1.1", "pyarrow"]
# ///
"""Times arena-rank's Bradley–Terry model with style covariates, from a data frame to intervals."""

import time

import pandas as pd
from arena_rank.models.contextual_bradley_terry import ContextualBradleyTerry
from arena_rank.utils.data_utils import ContextualPairDataset
from measurement import answer_request


def measure_ratings(path, covariates):
    """Return the ratings by model, and the least wall time of the runs after compilation."""
    frame = pd.read_parquet(path)
    model = None
    durations = []
    for _ in range(3):
        start = time.perf_counter()
        dataset = ContextualPairDataset.from_pandas(frame, covariates, reweighted=False)
        # Compiled functions are cached by instance, so it is reused, from its initial values.
        model = model or ContextualBradleyTerry(len(dataset.competitors), len(covariates), reg=0)
        model.params = {name: 0 * values for name, values in model.params.items()}
        model.fit(dataset)
        result = model.compute_ratings_and_cis(dataset, significance_level=0.1)
        ratings = dict(zip(result["competitors"], result["ratings"].tolist(), strict=True))
        result["rating_upper"].tolist()  # waits for the computation
        durations.append(time.perf_counter() - start)
    return {"ratings": ratings, "seconds": min(durations[1:])}


if __name__ == "__main__":
    answer_request(measure_ratings)
