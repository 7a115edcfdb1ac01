"""Posts and tables as platforms and people deliver them, turned into frames."""
