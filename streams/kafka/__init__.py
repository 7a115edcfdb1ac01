"""Talking to Kafka: settings, clients, topics and the records of the adoption log."""
