"""`spillway backup` and `spillway restore`, with real servers."""

import fcntl
import itertools
import shutil
import subprocess
import threading
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from backup_support import (Argument, DirectoryTest, Running, fingerprints, flip, largest, moment,
                            wait_until)
from harness.connection import HOST, Connection
from harness.server import reserve_port

NUMBERS = itertools.count()
RELEASED = Path(__file__).parents[1] / "server/released"


class VaultTest(DirectoryTest):
    def back_up(self, *source: Argument, code: int = 0, password: str = "") -> Any:
        return self.tool("backup", "create", "--to", self.vault, *(source or ("--dir", self.data)),
                         code=code, password=password)

    def restored(self, *options: Argument) -> Running:
        directory = self.root / f"restored{next(NUMBERS)}"
        self.tool("restore", "--from", self.vault, "--dir", directory, *options)
        return self.start(directory=directory)

    def refused_restore(self, *options: Argument) -> Any:
        directory = self.root / "refused"
        error = self.refusal("restore", "--from", self.vault, "--dir", directory, *options)
        self.assertFalse(directory.exists())
        return error

    def write(self, value: str, directory: Path | None = None) -> str:
        server = self.start(directory=directory)
        server.run("SET", "key", value)
        when = moment()
        server.stop()
        return when


class StillTest(VaultTest):
    def test_vault_alone_restores_every_type(self) -> None:
        server = self.start("--databases", 40)
        server.fill()
        contents = server.contents()
        server.run("COPY", "set:3", "far", "DB", 39)
        server.stop()
        before = fingerprints(self.data)
        self.back_up()
        self.assertEqual(fingerprints(self.data), before)
        shutil.rmtree(self.data)
        report = self.tool("restore", "--from", self.vault, "--dir", self.data)
        self.assertEqual(report["keys"], len(contents) + 1)
        self.tool("store", "check", "--dir", self.data)
        self.assertEqual(self.start("--databases", 40).contents(), contents)

    def test_crashed_directory_keeps_each_acknowledged_write(self) -> None:
        self.write("old")
        server = self.start()
        server.run("APPEND", "key", "+new")
        server.kill()
        self.back_up()
        self.assertEqual(self.restored().strings(), {"key": "old+new"})

    def test_directories_of_released_formats_are_read_as_they_are(self) -> None:
        for number in (1, 2):
            old = self.root / f"format{number}"
            shutil.unpack_archive(RELEASED / f"format-{number}.tar.gz", old)
            self.tool("store", "check", "--dir", old)
            self.back_up("--dir", old)
            keys = sorted(self.start(directory=old).run("KEYS", "*"))
            self.assertTrue(keys)
            self.assertEqual(sorted(self.restored().run("KEYS", "*")), keys)

    def test_second_backup_copies_little(self) -> None:
        server = self.start()
        server.set_many(range(20000), "a" * 100)
        server.stop()
        first = self.back_up()
        server = self.start()
        server.set_many(range(0, 20000, 100), "b" * 100)
        server.stop()
        self.assertLess(self.back_up()["copied_bytes"], first["copied_bytes"] / 20)
        size = sum(path.stat().st_size for path in self.vault.rglob("*") if path.is_file())
        self.assertLess(size, first["copied_bytes"] * 1.05)
        self.assertEqual(self.restored().run("MGET", "key:100", "key:101"),
                         [b"b" * 100, b"a" * 100])

    def test_stores_of_the_same_shape_are_not_confused(self) -> None:
        for value in "ab":
            self.write(value, self.root / value)
            self.back_up("--dir", self.root / value)
        for number, value in enumerate("ab", 1):
            self.assertEqual(self.restored("--backup", number).strings(), {"key": value})

    def test_restore_overwrites_nothing_unasked(self) -> None:
        self.write("old")
        self.back_up()
        self.write("new")
        restore = ("restore", "--from", self.vault, "--dir", self.data)
        self.assertIn("not empty", self.refusal(*restore))
        report = self.tool(*restore, "--replace")
        self.assertIn("before-import", report["set_aside_in"])
        self.assertEqual(self.start().strings(), {"key": "old"})

    def test_vault_is_for_one_writer_and_no_other_folder_is_taken_for_one(self) -> None:
        self.write("value")
        self.back_up()
        with open(self.vault / "spillway.vault") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertIn("in use", self.back_up(code=1)["error"])
            self.assertIn("in use", self.refusal("backup", "prune", self.vault, "--keep", 1))
        self.assertIn("neither a vault nor empty",
                      self.refusal("backup", "create", "--dir", self.data, "--to", self.data))

    def test_prune_keeps_what_the_rest_need(self) -> None:
        for value in "abc":
            server = self.start()
            server.run("SET", value, value * 1000)
            if value == "b":
                server.rewrite_log()
            server.stop()
            self.back_up()
        before = len(fingerprints(self.vault))
        self.assertIn("at least one", self.refusal("backup", "prune", self.vault, "--keep", 0))
        self.assertEqual(self.tool("backup", "prune", self.vault, "--keep", 1),
                         {"kept": 1, "deleted": [{"backup": 1}, {"backup": 2}]})
        self.assertLess(len(fingerprints(self.vault)), before - 8)
        self.tool("backup", "verify", self.vault)
        self.assertEqual(sorted(self.restored().strings()), list("abc"))


class UntilTest(VaultTest):
    def test_first_backup_returns_to_before_a_flush(self) -> None:
        server = self.start()
        server.run("SET", "key", "precious")
        server.rewrite_log()
        before = moment()
        server.run("FLUSHALL")
        server.stop()
        self.back_up()
        zoned = datetime.fromtimestamp(float(before), timezone(timedelta(hours=5, minutes=30)))
        for until in (before, zoned.isoformat()):
            self.assertEqual(self.restored("--until", until).strings(), {"key": "precious"})
        self.assertEqual(self.restored().strings(), {})
        self.assertIn("neither Unix seconds", self.refused_restore("--until", "noon"))

    def test_each_moment_between_backups_is_reached(self) -> None:
        server = self.start()
        moments = []
        for _ in range(4):
            if server.run("INCR", "key") % 2 == 0:
                server.run("SAVE")
                self.back_up("--socket", server.socket)
            moments.append(moment())
        for count, until in enumerate(moments[:3], 1):
            self.assertEqual(self.restored("--until", until).strings(), {"key": str(count)})
        self.assertIn("does not cover", self.refused_restore("--until", moments[3]))

    def test_gap_that_a_rewrite_leaves_is_not_bridged(self) -> None:
        self.write("first")
        self.back_up()
        lost = self.write("lost")
        server = self.start()
        server.rewrite_log()
        server.stop()
        self.back_up()
        error = self.refused_restore("--until", lost)
        ranges = self.tool("backup", "list", self.vault)["covered"]
        self.assertEqual(len(ranges), 2)
        for covered in ranges:
            self.assertIn(f"{covered['from']} to {covered['to']}", error)

    def test_full_sync_is_not_bridged(self) -> None:
        primary = self.start("--repl-diskless-sync-delay", 0, directory=self.root / "primary")
        primary.run("SET", "theirs", 1)
        replica = self.start()
        replica.run("SET", "ours", 1)
        self.back_up("--socket", replica.socket)
        replica.run("REPLICAOF", HOST, primary.port)
        wait_until(lambda: b"master_link_status:up" in replica.run("INFO", "replication"))
        primary.run("INCR", "theirs")
        wait_until(lambda: replica.strings() == {"theirs": "2"})
        synced = moment()
        self.back_up("--socket", replica.socket)
        self.assertEqual(self.restored("--until", synced).strings(), {"theirs": "2"})
        self.assertEqual(len(self.tool("backup", "list", self.vault)["covered"]), 2)

    def test_forked_history_needs_a_choice(self) -> None:
        self.write("common")
        fork = shutil.copytree(self.data, self.root / "fork")
        self.write("left")
        until = self.write("right", fork)
        self.back_up()
        self.back_up("--dir", fork)
        self.assertIn("different histories", self.refused_restore("--until", until))
        for number, value in enumerate(("left", "right"), 1):
            self.assertEqual(self.restored("--until", until, "--backup", number).strings(),
                             {"key": value})


class LiveTest(VaultTest):
    def back_up_under_writes(self, *options: str) -> None:
        server = self.start(*options)
        writer = Connection(server.port)
        self.addCleanup(writer.close)
        stopping = threading.Event()

        def write() -> None:
            while not stopping.is_set():
                writer.call("EVAL", "redis.call('RPUSH', 'list', redis.call('INCR', 'count'))", 0)

        thread = threading.Thread(target=write)
        thread.start()
        wait_until(lambda: bool(server.run("EXISTS", "list")))
        bounds = []
        try:
            for _ in range(3):
                server.run("SAVE")
                least = server.run("LLEN", "list")
                self.back_up("--socket", server.socket)
                bounds.append((least, server.run("LLEN", "list")))
        finally:
            stopping.set()
            thread.join()
        wait_until(lambda: not list(self.data.glob("spillway.pinned-*")))
        self.tool("backup", "verify", self.vault)
        for number, (least, most) in enumerate(bounds, 1):
            restored = self.restored("--backup", number)
            count = int(restored.run("GET", "count"))
            self.assertTrue(least <= count <= most, (least, count, most))
            self.assertEqual(restored.run("LRANGE", "list", 0, -1),
                             [b"%d" % (each + 1) for each in range(count)])

    def test_backup_under_writes_is_one_moment(self) -> None:
        self.back_up_under_writes()

    def test_backup_under_writes_without_a_whole_log(self) -> None:
        self.back_up_under_writes("--appendonly", "no")

    def test_password_and_tls(self) -> None:
        port = self.enterContext(reserve_port()).getsockname()[1]
        key, certificate = self.root / "key", self.root / "certificate"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=a",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                        certificate], check=True, capture_output=True)
        server = self.start("--tls-port", port, "--tls-cert-file", certificate,
                            "--tls-key-file", key, "--tls-ca-cert-file", certificate)
        server.run("ACL", "SETUSER", "keeper", "on", ">secret", "+pinfiles")
        server.run("CONFIG", "SET", "requirepass", "other")
        address = ("--port", port, "--tls", "--cacert", certificate, "--cert", certificate,
                   "--key", key)
        self.assertIn("NOAUTH", self.back_up(*address, code=1)["error"])
        self.assertIn("--port", self.back_up(code=1)["error"])
        self.assertEqual(self.back_up(*address, password="other")["backup"], 1)
        self.assertEqual(self.back_up(*address, "--user", "keeper", password="secret")["backup"], 2)

    def test_pin_is_for_one_client_and_goes_at_the_next_start(self) -> None:
        server = self.start()
        folder = self.data / server.run("PINFILES")[1].decode()
        other = Connection(server.port)
        self.addCleanup(other.close)
        self.assertIn("under way", repr(other.call("PINFILES")))
        server.kill()
        self.assertTrue(folder.exists())
        self.start()
        self.assertFalse(folder.exists())


class DamageTest(VaultTest):
    def test_flipped_byte_in_the_vault_is_named_and_never_restored(self) -> None:
        server = self.start()
        server.set_many(range(100), "old")
        server.rewrite_log()
        server.run("SET", "key:0", "new")
        expected = server.strings()
        server.kill()
        self.back_up()
        for pattern, offset, restores in (("*.sst", None, True), ("MANIFEST-*", None, True),
                                          ("*.base.rdb", None, True), ("*.incr.aof", -5, False),
                                          ("backups/1", None, False)):
            with self.subTest(pattern):
                path = largest(self.vault, pattern)
                flip(path, offset)
                faults = self.tool("backup", "verify", self.vault, code=1)["faults"]
                self.assertIn(path.name, faults[0]["fault"])
                if restores:
                    self.assertEqual(self.restored().strings(), expected)
                else:
                    self.assertIn(path.name, self.refused_restore())
                flip(path, offset)

    def test_lost_file_stops_a_prune_until_a_new_backup_copies_it(self) -> None:
        self.write("value" * 1000)
        self.back_up()
        self.back_up()
        for pattern in ("*.sst", "*.incr.aof", "*.base.rdb"):
            largest(self.vault, pattern).unlink()
        self.assertIn("is missing", self.refusal("backup", "prune", self.vault, "--keep", 1))
        self.back_up()
        self.tool("backup", "prune", self.vault, "--keep", 1)
        self.tool("backup", "verify", self.vault)

    def test_backup_that_meets_damage_fails_and_spares_the_earlier_one(self) -> None:
        self.write("old")
        self.back_up()
        self.write("new" * 10000)
        for pattern in ("*.sst", "*.incr.aof"):
            path = largest(self.data, pattern)
            flip(path)
            self.assertIn(path.name, self.back_up(code=1)["error"])
            flip(path)
            self.assertEqual(self.tool("backup", "verify", self.vault)["sound_backups"], 1)
        self.assertEqual(self.restored().strings(), {"key": "old"})
        self.assertEqual(self.back_up()["backup"], 2)

    def test_what_an_interrupted_backup_copied_is_no_part_of_the_one_before(self) -> None:
        server = self.start()
        for value in ("old", "new"):
            server.run("SET", "key", value)
            self.back_up("--socket", server.socket)
        (self.vault / "backups/2").rename(self.vault / "backups/temp-2")
        self.assertEqual(self.restored().strings(), {"key": "old"})
        self.back_up("--socket", server.socket)
        self.assertEqual(self.tool("backup", "verify", self.vault)["sound_backups"], 2)
