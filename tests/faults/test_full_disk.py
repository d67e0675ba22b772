"""A server on a small file system that is really full. Run it through with-own-mounts.sh."""

import errno
import os
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from backup_support import DirectoryTest, Running, wait_until
from harness.connection import HOST, Connection, encode
from harness.replies import OK, Reply, Scalar, is_error, is_null

MIB = 1024 * 1024
DISK_BYTES = 256 * MIB
VALUE_BYTES = 20_000
BATCH_KEYS = 25


def value_of(number: int) -> bytes:
    return b"%010d" % number * (VALUE_BYTES // 10)


@unittest.skipUnless(os.environ.get("SPILLWAY_OWN_MOUNTS"), "it would mount for all to see")
class FullDiskTest(DirectoryTest):
    def setUp(self) -> None:
        super().setUp()
        self.disk = self.root / "disk"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", self.disk],
                       check=True)
        self.addCleanup(lambda: subprocess.check_call(["umount", self.disk]))
        self.data = self.disk / "data"
        self.filler = self.disk / "filler"
        self.log = self.root / "log"
        # The numbers of the keys whose writes were acknowledged, and their deletes not.
        self.kept: list[int] = []
        self.written = 0

    def serve(self, *options: str) -> Running:
        return self.start("--logfile", self.log, *options)

    def fill_with_another_file(self) -> None:
        with self.filler.open("ab", buffering=0) as file, self.assertRaises(OSError) as raised:
            while file.write(bytes(MIB)):
                pass
        self.assertEqual(raised.exception.errno, errno.ENOSPC)

    def assert_refused(self, reply: Reply, reason: str = "The disk") -> None:
        assert isinstance(reply, Scalar), reply
        self.assertRegex(reply.text.decode(), f"^MISCONF {reason}")

    def write_batch(self, server: Running) -> bool:
        numbers = range(self.written, self.written + BATCH_KEYS)
        words = (word for each in numbers for word in (b"%d" % each, value_of(each)))
        reply = server.link.call("MSET", *words)
        self.written += BATCH_KEYS
        if reply == OK:
            self.kept += numbers
        else:
            self.assert_refused(reply)
        return reply == OK

    def write(self, server: Running, mebibytes: int) -> None:
        for _ in range(mebibytes * MIB // (BATCH_KEYS * VALUE_BYTES)):
            self.assertTrue(self.write_batch(server))

    def write_until_refused(self, server: Running) -> None:
        while self.write_batch(server):
            pass

    def delete(self, server: Running, keys: int) -> None:
        self.assertEqual(server.run("DEL", *self.kept[:keys]), keys)
        del self.kept[:keys]

    def assert_nothing_lost(self, server: Running) -> None:
        self.assertEqual(server.run("DBSIZE"), len(self.kept))
        self.assertTrue(server.run("MGET", *self.kept) == list(map(value_of, self.kept)))

    def assert_writing_resumes(self, server: Running) -> None:
        wait_until(lambda: self.write_batch(server))
        server.run("DEBUG", "SPILL")
        self.assert_nothing_lost(server)
        server.stop()
        self.assertTrue(self.tool("store", "check", "--dir", self.data)["sound"])

    def test_own_data_fills_it_and_deletes_make_room(self) -> None:
        server = self.serve()
        while self.write_batch(server):
            self.write_until_refused(server)
            # A checkpoint gives back what was kept for it.
            server.run("DEBUG", "SPILL")
        self.assertGreater(len(self.kept) * VALUE_BYTES, DISK_BYTES / 6)
        self.assert_nothing_lost(server)
        server.kill()
        server = self.serve()
        self.delete(server, len(self.kept) * 3 // 4)
        self.assert_writing_resumes(server)

    def test_another_file_fills_it_under_a_busy_writer(self) -> None:
        server = self.serve()
        self.write(server, 10)
        server.run("DEBUG", "SPILL")
        with ThreadPoolExecutor() as threads:
            writer = threads.submit(self.write_until_refused, server)
            self.fill_with_another_file()
            writer.result()
        self.fill_with_another_file()
        self.assert_nothing_lost(server)
        self.delete(server, 10)
        self.assertTrue(is_error(server.link.call("SAVE")))
        server.run("BGREWRITEAOF")
        wait_until(lambda: b"aof_last_bgrewrite_status:err" in server.run("INFO", "persistence"))
        self.filler.unlink()
        self.assert_writing_resumes(server)

    def test_restarts_on_a_disk_that_is_kept_full(self) -> None:
        for appendonly in ("yes", "no"):
            server = self.serve("--appendonly", appendonly)
            self.write(server, 2)
            for end in (Running.kill, Running.stop, Running.kill):
                self.fill_with_another_file()
                self.delete(server, 10)
                end(server)
                self.fill_with_another_file()
                server = self.serve("--appendonly", appendonly)
                self.assertFalse(self.write_batch(server))
                self.assert_nothing_lost(server)
            self.filler.unlink()
            self.assert_writing_resumes(server)

    def test_flush_makes_room_beside_the_other_file(self) -> None:
        server = self.serve()
        self.write(server, 35)
        server.run("DEBUG", "SPILL")
        self.fill_with_another_file()
        self.write_until_refused(server)
        server.run("FLUSHALL")
        self.kept.clear()
        server.run("DEBUG", "SPILL")
        self.assert_writing_resumes(server)

    def test_compaction_that_finds_no_room_stops_nothing(self) -> None:
        server = self.serve()
        self.write(server, 35)
        server.run("DEBUG", "SPILL")
        self.fill_with_another_file()
        self.delete(server, len(self.kept) // 3)
        server.run("DEBUG", "SPILL")
        wait_until(lambda: "Compacting the store failed" in self.log.read_text())
        self.assert_nothing_lost(server)
        self.filler.unlink()
        self.assert_writing_resumes(server)

    def test_writes_that_add_nothing_stop_before_the_log_has_no_room(self) -> None:
        server = self.serve()
        self.write(server, 1)
        name = "n" * 100_000
        server.run("MSET", name, 1, "overdue", 1)
        server.run("DEBUG", "SET-ACTIVE-EXPIRE", 0)
        server.run("PEXPIRE", "overdue", 1)
        self.fill_with_another_file()
        while (reply := server.link.call("EXPIRE", name, 9000)) == 1:
            pass
        self.assert_refused(reply, "The disk is full")
        self.assertTrue(is_null(server.run("GET", "overdue")))
        self.assertIn(b"expired_keys:0\r\n", server.run("INFO", "stats"))
        server.kill()
        server = self.serve()
        self.assertEqual(server.run("GET", name), b"1")
        self.filler.unlink()
        wait_until(lambda: server.link.call("DEL", name, "overdue") == 1)
        self.assert_writing_resumes(server)

    def test_one_write_larger_than_the_room_is_refused(self) -> None:
        server = self.serve()
        self.filler.write_bytes(bytes(DISK_BYTES - 80 * MIB))
        wait_until(lambda: int(server.run("INFO", "storage").split(b"disk_free_bytes:")[1]
                               .split()[0]) <= 80 * MIB)
        self.assertTrue(self.write_batch(server))
        self.assert_refused(server.link.call("SET", "large", bytes(90 * MIB)), "The disk has room")
        server.run("MULTI")
        for number in range(180):
            server.run("SET", f"part:{number}", bytes(MIB // 2))
        self.assertIn("MISCONF The disk has room", str(server.link.call("EXEC")))
        self.assert_writing_resumes(server)

    def test_reader_that_never_reads_is_closed_before_writes_are_refused(self) -> None:
        server = self.serve()
        self.write(server, 1)
        with socket.create_connection((HOST, server.port)) as idle, \
                closing(Connection(server.port)) as writer:
            idle.sendall(encode([b"MGET", *[b"0"] * 100]) * (2 * DISK_BYTES // 100 // VALUE_BYTES))
            while "Closing" not in self.log.read_text():
                self.assertEqual(writer.call("SETRANGE", 0, 0, value_of(0)[:10]), VALUE_BYTES)
        self.assertNotIn("writes that add data are refused", self.log.read_text())
        self.assert_writing_resumes(server)
