"""Predictions as text for a terminal."""

from models.engine.results import Candidate, Prediction
from streams.reading.summary import printable


def name_of(candidate: Candidate) -> str:
    return printable(f"@{candidate.handle}" if candidate.handle else candidate.user)


def one_line(prediction: Prediction) -> str:
    candidates = ", ".join(f"{name_of(candidate)} {candidate.probability:.0%}" for candidate in prediction.candidates)
    when, hashtag = f"{prediction.time:%Y-%m-%d %H:%M:%S}", printable(prediction.hashtag)
    return f"{when}  #{hashtag} after {prediction.adopter_count:,} adopters: {candidates}"
