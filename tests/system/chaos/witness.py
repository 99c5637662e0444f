"""Notes when the broker had each event, through a queue of its own beside the centre's."""
import json
import threading
import time
from collections import defaultdict
from types import SimpleNamespace

import pika

QUEUE = "witness"


class Witness:
    """It can only hear of an event late, which excuses the centre and never accuses it."""

    def __init__(self, centre):
        self.centre = centre
        self.events = defaultdict(list)
        self.closed = threading.Event()
        with centre.connect() as connection:
            channel = connection.channel()
            channel.queue_declare(QUEUE, durable=True, arguments={"x-queue-type": "quorum"})
            for kind in ("CREATED", "UPDATED", "CANCELLED", "VOIDED"):
                channel.queue_bind(QUEUE, "appointment.exchange", f"appointment.*.{kind}")
        self.thread = threading.Thread(target=self.listen, daemon=True)
        self.thread.start()

    def note(self, channel, delivery, properties, body):
        event = json.loads(body)
        self.events[event["appointmentUuid"]].append(SimpleNamespace(
            at=time.time(), version=int(event["sequence"]), status=event.get("status"),
            voided=delivery.routing_key.endswith("VOIDED"), start=event.get("startDateTime"),
            came_on=event.get("cameOn")))
        channel.basic_ack(delivery.delivery_tag)

    def listen(self):
        while not self.closed.wait(0.2):
            try:
                with self.centre.connect() as connection:
                    connection.channel().basic_consume(QUEUE, self.note)
                    while not self.closed.is_set():
                        connection.process_data_events(0.2)
            except (pika.exceptions.AMQPError, OSError):
                pass  # The broker is down, and keeps the rest until it is back.

    def close(self):
        self.closed.set()
