"""`uptake watch`: predictions as they arrive."""

import sys
from itertools import islice
from typing import Annotated

from cyclopts import Parameter, validators

from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings


def watch(
    *,
    hashtag: tuple[str, ...] = (),
    from_beginning: bool = False,
    count: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    as_json: Annotated[bool, Parameter(name="--json", negative=())] = False,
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
    from streams.display import one_line
    from streams.kafka.clients import explained
    from streams.kafka.cluster import Cluster
    from streams.kafka.following import follow
    from streams.reading.topics import fold

    wanted, topic = {fold(name.lstrip("#")) for name in hashtag}, kafka.own("predictions")
    with explained(kafka):
        records = follow(Cluster(kafka), topic, Prediction, from_beginning=from_beginning)
        print(f"Watching {topic}. Ctrl-C stops.", file=sys.stderr)
        for prediction in islice((made for made in records if made and (not wanted or made.hashtag in wanted)), count):
            print(msgspec.json.encode(prediction).decode() if as_json else one_line(prediction), flush=True)
