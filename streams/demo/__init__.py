"""`uptake demo`: a synthetic stream, and a view of how the predictions fare."""
