"""How far the relation scores depend on which videos happen to be in the split."""

from collections.abc import Sequence

import numpy as np

from vrdjax.geometry import Floats
from vrdjax.tasks.relation.metrics.relation import SCORE_NAMES, Tally, weighted_scores

RESAMPLES = 2000
AT_ONCE = 100  # resamples, each as long as the list of videos
ENDS = (2.5, 97.5)  # percentiles


def _resampled(tallies: Sequence[Tally]) -> Floats:
    """[resample, score]. Equally long lists get the same resamples, which pairs them."""
    rng, count = np.random.default_rng(0), len(tallies)
    probabilities = np.full(count, 1 / count)
    draws = (rng.multinomial(count, probabilities, AT_ONCE) for _ in range(RESAMPLES // AT_ONCE))
    return np.concatenate([weighted_scores(tallies, each) for each in draws])


def intervals(tallies: Sequence[Tally]) -> dict[str, list[float]]:
    """95% intervals."""
    ends = np.percentile(_resampled(tallies), ENDS, axis=0)
    return dict(zip(SCORE_NAMES, ends.T.tolist(), strict=True))


def paired_comparison(
    ours: Sequence[Tally], theirs: Sequence[Tally]
) -> dict[str, dict[str, object]]:
    """Ours minus theirs, on the same videos, with a 95% interval and a two-sided p-value."""
    everything = np.ones(len(ours))
    observed = weighted_scores(ours, everything) - weighted_scores(theirs, everything)
    differences = _resampled(ours) - _resampled(theirs)
    rarer_side = np.minimum((differences <= 0).sum(axis=0), (differences >= 0).sum(axis=0))
    return {
        name: {
            "difference": float(observed[k]),
            "interval": np.percentile(differences[:, k], ENDS).tolist(),
            "p": min(2 * float(rarer_side[k] + 1) / (RESAMPLES + 1), 1.0),
        }
        for k, name in enumerate(SCORE_NAMES)
    }
