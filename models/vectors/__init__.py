"""User vectors: how they are learned and searched."""
