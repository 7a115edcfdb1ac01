"""Identity resolution: which accounts of two networks belong to the same person."""
