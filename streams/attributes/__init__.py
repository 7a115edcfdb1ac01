"""The files, reports and Kafka consumer around the attribute models."""
