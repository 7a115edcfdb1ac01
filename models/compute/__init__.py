"""What the engine's kernels are built from: compilation, memory, vector instructions and chance."""
