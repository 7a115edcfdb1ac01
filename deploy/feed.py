"""Sends the demo's synthetic posts to a topic until it is stopped: python feed.py HOST:PORT TOPIC"""

import signal
import sys
import threading

from streams.demo.broker import feed
from streams.kafka.settings import KafkaSettings

if __name__ == "__main__":
    broker, topic = sys.argv[1:]
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    feed(KafkaSettings(broker=broker, topics=(topic,)), seed=0, stopping=stopping)
