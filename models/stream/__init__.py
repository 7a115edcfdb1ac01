"""What the engine remembers of the stream: users, cascades and windows."""
