"""`uptake watch`: predictions as they arrive."""

import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from streams.flags import AsJson
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings
from streams.wording import printable

if TYPE_CHECKING:
    from models.engine.results import Prediction


def watch(
    *,
    hashtag: tuple[str, ...] = (),
    from_beginning: bool = False,
    count: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    as_json: AsJson = False,
    kafka: KafkaSettings = DEFAULT_KAFKA,
) -> None:
    """Show predictions as they arrive.

    Parameters
    ----------
    hashtag
        Show only this hashtag's. Repeat for several.
    from_beginning
        Start with the earliest that the topic holds.
    count
        Stop after this many.
    as_json
        Print each as a line of JSON.
    """
    import msgspec

    from models.engine.results import Prediction
    from streams.kafka.clients import kafka_failures
    from streams.kafka.cluster import Cluster
    from streams.kafka.following import follow
    from streams.reading.topics import fold

    wanted, topic = {fold(name.lstrip("#")) for name in hashtag}, kafka.own("predictions")
    with kafka_failures(kafka):
        records = follow(Cluster(kafka), topic, Prediction, from_beginning=from_beginning)
        print(f"Watching {topic}. Ctrl-C stops.", file=sys.stderr)
        for prediction in islice((made for made in records if made and (not wanted or made.hashtag in wanted)), count):
            print(msgspec.json.encode(prediction).decode() if as_json else _one_line(prediction), flush=True)


def _one_line(prediction: "Prediction") -> str:
    candidates = ", ".join(
        f"{'@' + one.handle if one.handle else one.user} {one.probability:.0%}" for one in prediction.candidates
    )
    when, size = f"{prediction.time:%Y-%m-%d %H:%M:%S}", prediction.adopter_count
    return printable(f"{when}  #{prediction.hashtag} after {size:,} adopters: {candidates}")
