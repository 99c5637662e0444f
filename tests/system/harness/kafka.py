"""A real Apache Kafka in KRaft mode: plain text on one port, and TLS with a login on another."""
import json
import subprocess

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition, libversion
from confluent_kafka.admin import AdminClient, NewTopic

from .basics import ROOT, accepts, free_port, until
from .programs import run

JARS = ROOT / "build-tools" / "kafka"
USER, PASSWORD = "clinicwire", "kafka-secret"
PARTITIONS = 4
# Debian's Python client and the kafka role share the system's librdkafka.
LIBRARY_VERSION, LIBRARY_NUMBER = libversion()


class Kafka:
    def __init__(self, folder, certificates):
        if not JARS.exists():
            pytest.skip("needs Apache Kafka, which tests/run --all fetches if mvn is installed")
        self.folder = folder
        self.port, self.tls_port, controller = free_port(), free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.client = {"bootstrap.servers": self.address, "log_level": 0}
        (folder / "keys.pem").write_text(
            run(["openssl", "pkey", "-in", certificates / "server.key"]).stdout
            + (certificates / "server.pem").read_text())
        self.config = folder / "kafka.properties"
        self.config.write_text(f"""
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:{controller}
            controller.listener.names=CONTROLLER
            listeners=PLAINTEXT://{self.address},SASL_SSL://127.0.0.1:{self.tls_port},\\
                CONTROLLER://127.0.0.1:{controller}
            advertised.listeners=PLAINTEXT://{self.address},SASL_SSL://localhost:{self.tls_port}
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,\\
                CONTROLLER:PLAINTEXT
            sasl.enabled.mechanisms=SCRAM-SHA-512,PLAIN
            listener.name.sasl_ssl.plain.sasl.jaas.config=\\
                org.apache.kafka.common.security.plain.PlainLoginModule required \\
                user_{USER}="{PASSWORD}";
            listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\\
                org.apache.kafka.common.security.scram.ScramLoginModule required;
            ssl.keystore.type=PEM
            ssl.keystore.location={folder}/keys.pem
            log.dirs={folder}/data
            log.cleaner.enable=false
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
        """)
        run([*self.java("kafka.tools.StorageTool"), "format", "-c", self.config,
             "-t", "Y2xpbmljd2lyZS10ZXN0cw", "--add-scram",
             f"SCRAM-SHA-512=[name={USER},password={PASSWORD}]"])
        self.start()

    def java(self, main):
        return ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                "-cp", f"{JARS}/*", main]

    def start(self):
        with open(self.folder / "kafka.log", "ab") as log:
            self.process = subprocess.Popen([*self.java("kafka.Kafka"), self.config],
                                            stdout=log, stderr=log)
        until(lambda: accepts(self.port) and accepts(self.tls_port), timeout=180)

    def close(self):
        self.process.kill()
        self.process.wait()

    def add_topic(self, topic):
        admin = AdminClient(self.client)
        admin.create_topics([NewTopic(topic, PARTITIONS, 1)], operation_timeout=60)[topic].result()

    def produce(self, topic, *bodies, headers=None):
        failures = []
        producer = Producer({**self.client, "on_delivery": lambda error, _: failures.append(error)})
        for number, body in enumerate(bodies):
            producer.produce(topic, json.dumps(body) if isinstance(body, dict) else body,
                             partition=number % PARTITIONS, headers=headers or {})
        assert producer.flush(120) == 0 and not any(failures)

    def transact(self, topic, body, commit):
        producer = Producer({**self.client, "transactional.id": "hospital"})
        producer.init_transactions(60)
        producer.begin_transaction()
        producer.produce(topic, json.dumps(body), partition=0)
        producer.flush(60)
        (producer.commit_transaction if commit else producer.abort_transaction)(60)

    def committed(self, topic):
        consumer = Consumer({**self.client, "group.id": topic})
        partitions = [TopicPartition(topic, number) for number in range(PARTITIONS)]
        total = sum(max(each.offset, 0) for each in consumer.committed(partitions, 60))
        consumer.close()
        return total

    def members(self, group):
        return sum(len(each.members) for each in AdminClient(self.client).list_groups(group, 60)
                   if each.state == "Stable")
