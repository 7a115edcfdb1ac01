"""Read-only questions to an engine.

Ask while the engine stands still: each does a bounded amount of work, however much the engine holds. Only the
functions in `surveys` read whole tables, and they can do so while it runs.
"""
