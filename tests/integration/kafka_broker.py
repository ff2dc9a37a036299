"""A real Kafka broker on loopback."""

import uuid
from contextlib import contextmanager

import kafka_client as kafka
from location_servers import CACHE, accepts, free_port, run, running
from support import TOP

POM = TOP / "tests" / "integration" / "kafka-pom.xml"
JARS = CACHE / "kafka"
JAVA = ["java", "-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{JARS}/*"]


def fetch_jars():
    stamp = JARS / "pom"
    if not stamp.exists() or stamp.read_text() != POM.read_text():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
        run("mvn", "-q", "-B", "-f", POM, goal, f"-DoutputDirectory={JARS}")
        stamp.write_text(POM.read_text())


@contextmanager
def running_broker(folder):
    """A producer. Its address `guarded` wants the user `me` and the password `right`."""
    kafka.library()
    fetch_jars()
    plain, guarded, control = (f"127.0.0.1:{free_port()}" for _ in range(3))
    listeners = f"PLAINTEXT://{plain},SASL_PLAINTEXT://{guarded}"
    protocols = "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT"
    login = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_me="right";'
    (folder / "conf").write_text(f"""
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@{control}
        controller.listener.names=CONTROLLER
        listeners={listeners},CONTROLLER://{control}
        listener.security.protocol.map={protocols}
        advertised.listeners={listeners}
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config={login}
        log.dirs={folder}/data
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        transaction.state.log.num.partitions=1
        group.initial.rebalance.delay.ms=0
        log.cleaner.backoff.ms=200
        log.cleaner.dedupe.buffer.size=2000000
        controlled.shutdown.enable=false
        """)
    run(
        *JAVA,
        "kafka.tools.StorageTool",
        "format",
        "-t",
        uuid.uuid4().hex[:22],
        "-c",
        folder / "conf",
    )
    port = int(plain.split(":")[1])
    with (
        running(folder, [*JAVA, "kafka.Kafka", "conf"], lambda: accepts(port)),
        kafka.Producer(plain) as producer,
    ):
        producer.guarded = guarded
        yield producer
