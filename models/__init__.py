"""The mathematics: arrays in, arrays out, with no Kafka, files, wall clock or metrics."""
