"""`uptake evaluate`: its inputs, its passes over them, and its report."""
