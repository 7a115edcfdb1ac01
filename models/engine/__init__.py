"""The engine: a deterministic function from a sequence of adoptions to a sequence of predictions."""
