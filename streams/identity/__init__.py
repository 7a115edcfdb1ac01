"""Tables in and out of `uptake match`."""
