"""What a replica refuses, hides and passes on, and how it proves who it is."""

import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.replies import is_null
from harness.server import reserve_port

from .copies import expect_copies
from .node import Node, expect, expect_error, until
from .rig import Rig, scenario


def expect_stop(primary: Node, replica: Node, cause: str) -> None:
    primary.do("SET", "later", 1)
    replica.until(master_link_status="down", slave_priority=0)
    expect(cause in replica.info()["master_link_error"], True)
    expect(replica.call("EXISTS", "later"), 0)
    primary.until(connected_slaves=0)


@scenario()
def a_write_to_a_database_that_we_lack_stops_replication(rig: Rig) -> None:
    primary, replica = rig.peer(databases=32), rig.spillway()
    rig.attach(replica, primary)
    primary.call("EVAL", "redis.call('select', 20) redis.call('set', 'far', 1)", 0)
    expect_stop(primary, replica, "out of range")
    expect(replica.call("DBSIZE"), 0)


@scenario()
def a_transaction_that_fails_here_is_mended_by_a_full_sync(rig: Rig) -> None:
    primary, replica = rig.peer(), rig.spillway(replica_read_only="no")
    relay = rig.attach(replica, primary)
    replica.do("SET", "list", "not a list")
    primary.call("EVAL", "redis.call('incr', 'counter') redis.call('lpush', 'list', 1)", 0)
    expect_stop(primary, replica, "cannot be applied")
    replica.follow(relay.port)
    expect_copies(primary, replica)
    expect(primary.syncs(), (2, 0))


@scenario("spillway")
def a_replica_only_reads(rig: Rig) -> None:
    primary, replica = rig.spillway(repl_ping_replica_period=3600), rig.spillway()
    primary.do("SET", "key", 1)
    with replica.connect() as blocked:
        blocked.send(b"BLPOP queue 0\r\n")
        replica.until(blocked_clients=1)
        relay = rig.attach(replica, primary)
        expect_error(blocked.read(), "UNBLOCKED")
    expect_error(replica.call("DEL", "key"), "READONLY")
    expect_error(replica.call("EVAL", "return redis.call('del', 'key')", 0), "READONLY")
    expect_error(replica.call("WAIT", 0, 0), "ERR WAIT cannot be used with replica")
    expect(replica.call("EVAL", "return redis.call('get', 'key')", 0), b"1")
    offset = int(primary.info()["master_repl_offset"])
    expect(replica.call("ROLE"), [b"slave", b"127.0.0.1", relay.port, b"connected", offset])

    primary.kill()
    replica.until(master_link_status="down")
    expect(replica.call("GET", "key"), b"1")
    with replica.connect() as link:
        link.call("MULTI")
        link.call("GET", "key")
        replica.do("CONFIG", "SET", "replica-serve-stale-data", "no")
        expect_error(link.call("EXEC"), "EXECABORT Transaction discarded because of: MASTERDOWN")
    expect_error(replica.call("GET", "key"), "MASTERDOWN")


@scenario()
def expiry_is_left_to_the_primary(rig: Rig) -> None:
    primary, replica = rig.peer(), rig.spillway()
    rig.attach(replica, primary)
    primary.do("DEBUG", "SET-ACTIVE-EXPIRE", 0)
    for key in "first", "second":
        primary.do("SET", key, 1, "PX", 50)
    replica.catch_up(primary)
    until("the key is hidden", lambda: is_null(replica.call("GET", "second")))
    replica.restart(kill=True)
    replica.catch_up(primary)
    expect(replica.call("DBSIZE"), 2)
    primary.call("GET", "first")
    replica.catch_up(primary)
    expect(replica.call("DBSIZE"), 1)
    replica.do("REPLICAOF", "NO", "ONE")
    until("the new primary has deleted the other", lambda: replica.call("DBSIZE") == 0)


@scenario()
def messages_reach_the_subscribers_of_replicas(rig: Rig) -> None:
    primary, middle, last = rig.spillway(), rig.peer(), rig.spillway()
    rig.attach(middle, primary)
    rig.attach(last, middle)
    with last.connect() as subscriber:
        subscriber.call("SUBSCRIBE", "news")
        primary.call("PUBLISH", "news", "hello")
        expect(subscriber.read(), [b"message", b"news", b"hello"])


@scenario()
def replicas_give_a_password_or_a_user(rig: Rig) -> None:
    primary = rig.peer()
    middle = rig.spillway(masterauth="wrong", user="copier on >token +psync +replconf +ping")
    last = rig.peer(masteruser="copier", masterauth="token")
    primary.do("SET", "key", 1)
    for node in primary, middle:
        node.do("CONFIG", "SET", "requirepass", "secret")
        node.password = "secret"
    middle.follow(primary.port)
    until("it is refused", lambda: "WRONGPASS" in middle.info().get("master_link_error", ""))
    middle.do("CONFIG", "SET", "masterauth", "secret")
    middle.catch_up(primary)
    last.follow(middle.port)
    expect_copies(primary, middle, last)

    primary.do("ACL", "SETUSER", "copier", "on", ">other", "+psync", "+replconf", "+ping")
    middle.do("CONFIG", "SET", "masteruser", "copier", "masterauth", "other")
    expect(middle.call("CLIENT", "KILL", "TYPE", "master"), 1)
    primary.do("SET", "key", 2)
    expect_copies(primary, middle, last)


def tls_settings(folder: Path, name: str) -> dict[str, object]:
    """With a certificate that has signed itself."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.crt"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-noenc", "-subj", f"/CN={name}", "-keyout", key,
                    "-out", certificate], check=True, capture_output=True)
    return {"tls_key_file": key, "tls_cert_file": certificate, "tls_ca_cert_file": certificate,
            "tls_replication": "yes"}


@scenario()
def links_use_tls_and_check_the_certificate(rig: Rig) -> None:
    folder = Path(rig.enter_context(TemporaryDirectory()))
    tls = tls_settings(folder, "ours")
    ports = [rig.enter_context(closing(reserve_port())).getsockname()[1] for _ in range(2)]
    primary = rig.peer(tls_port=ports[0], tls_auth_clients="optional", **tls)
    middle, last = rig.spillway(tls_port=ports[1], **tls), rig.peer(**tls)
    primary.do("SET", "large", "x" * 1_000_000)
    middle.follow(ports[0])
    middle.catch_up(primary)
    last.follow(ports[1])
    primary.call("APPEND", "large", "y" * 1_000_000)
    expect_copies(primary, middle, last)
    expect(f"port={ports[1]}," in primary.info()["slave0"], True)

    stranger = rig.spillway(**tls_settings(folder, "theirs"))
    stranger.follow(ports[0])
    until("it distrusts the primary",
          lambda: "certificate" in stranger.info().get("master_link_error", ""))
