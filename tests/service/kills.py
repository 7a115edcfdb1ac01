"""`kill -9` in mid-stream: at a named step, or at a random moment."""

import random
import signal
import time

from tests.samples import records

STEPS = {
    "before appending to the log": ("streams.kafka.log", "encode"),
    "before committing source offsets": ("streams.service.source", "Source.acknowledge"),
    "before publishing": ("streams.service.scoring", "Scoring._publish"),
    "after publishing, unacknowledged": ("streams.service.grading", "Grading.add"),
    "before a checkpoint": ("streams.state.folder", "StateFolder.start_saving"),
    "while a checkpoint is written": ("streams.state.folder", "StateFolder.finish_saving"),
    "before a checkpoint is renamed": ("streams.state.folder", "StateFolder._commit"),
    "before committing the log offset": ("streams.service.reader", "LogReader.acknowledge"),
}
RANDOM = "at a random moment"
ROWS_PER_KILL = 3000

_DYING = """
import os, pathlib, {module} as module
real = module.{function}
def dying(*arguments, **options):
    if pathlib.Path({trigger!r}).exists():
        os.kill(os.getpid(), 9)
    return real(*arguments, **options)
module.{function} = dying
"""


def survive(deployment, steps, seed=0):
    """Kill the service once at each of these steps while posts flow, then check that nothing was lost or changed."""
    chance, rows, sent = random.Random(seed), records(ROWS_PER_KILL * len(steps) + 1000, seed), 0
    trigger = deployment.folder / "die"
    for number, step in enumerate(steps, 1):
        trigger.unlink(missing_ok=True)
        script = (
            ""
            if step == RANDOM
            else _DYING.format(module=STEPS[step][0], function=STEPS[step][1], trigger=str(trigger))
        )
        service = deployment.run("--checkpoint-every", "1s", script=script).ready()
        deployment.send(rows[sent : (sent := sent + 500)])
        service.reaches("uptake_records_total", 1).reaches("uptake_predictions_total", 1)
        moment = time.monotonic() + chance.uniform(0, 1.5)
        while service.process.poll() is None and sent < number * ROWS_PER_KILL:
            deployment.send(rows[sent : (sent := sent + 25)])
            if time.monotonic() >= moment:
                service.process.kill() if step == RANDOM else trigger.touch()
            time.sleep(0.05)
        assert service.exit_code() == -signal.SIGKILL, service.output
        assert 0 < sent < len(rows), "the kill must fall in mid-stream"
    service = deployment.run()
    deployment.send(rows[sent:])
    predictions = deployment.assert_lost_nothing(rows)
    service.stop()
    return len(rows), len(predictions), len(deployment.published()) - len(predictions)
