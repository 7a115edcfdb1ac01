"""From a cascade to a prediction, and from what happened next to a better ranker."""
