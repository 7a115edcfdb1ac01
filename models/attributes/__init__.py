"""Guesses at users' attributes from what they write, and at their location from their vectors."""
