"""Each platform's records, declaring only the fields that Uptake reads."""
