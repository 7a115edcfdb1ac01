"""What `uptake communities` reads and writes, and how it runs on Spark."""
