"""`uptake forget`: erasing users."""

import sys
from pathlib import Path

from streams.errors import UptakeError
from streams.kafka.settings import DEFAULT_KAFKA, KafkaSettings


def forget(
    *users: str, file: Path | None = None, state: Path | None = None, kafka: KafkaSettings = DEFAULT_KAFKA
) -> None:
    """Erase users for good, from every replica on a broker or from a state folder that is not in use.

    Parameters
    ----------
    users
        Ids, as predictions give them.
    file
        A file of ids, one per line.
    state
        Erase from this folder. Kafka is then told only if --broker is given too.
    """
    from models.stream.hashing import keys_of
    from streams.kafka.clients import Sender, kafka_failures
    from streams.kafka.cluster import Cluster
    from streams.kafka.suppression import suppress
    from streams.lists import read_users
    from streams.state.folder import FolderInUse, StateFolder
    from streams.wording import counted

    erased = sorted({*users, *(read_users(file) if file else ())})
    if not erased:
        raise UptakeError("name at least one user, or give --file")
    through_kafka = state is None or kafka is not DEFAULT_KAFKA
    if through_kafka:
        with kafka_failures(kafka):
            Cluster(kafka).ensure(["suppressions"])
            suppress(sender := Sender(kafka), kafka, erased)
            sender.flush()
        print(f"Told every replica of {kafka.name} to erase {counted(len(erased), 'user')}.", file=sys.stderr)
    if state:
        try:
            with StateFolder(state) as folder:
                progress = folder.load_existing()
                known = sum(user in progress.engine.users.rows for user in erased)
                progress.engine.erase(keys_of(erased).tolist())
                progress.engine.purge()
                folder.save(progress, alone=True)
            print(f"Erased {counted(len(erased), 'user')} from {state}, which knew {known:,} of them.", file=sys.stderr)
        except FolderInUse:
            if not through_kafka:
                raise UptakeError(f"a service is running on {state}: give its --broker instead") from None
