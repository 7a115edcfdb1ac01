"""Everything that touches the world: formats, agents, checkpoints, HTTP and the command line."""
