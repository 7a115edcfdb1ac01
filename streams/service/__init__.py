"""`uptake run`: intake and scoring as Faust agents, with their metrics."""
