"""The state folder: checkpoints, and what they hold besides the engine."""
