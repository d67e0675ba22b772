"""aof check, info, dump and import."""

from pathlib import Path

from harness.connection import encode
from harness.server import Server
from samples import ALL_TYPES, ALL_TYPES_KEYS
from server_contents import contents
from tool_case import DEBIAN_REDIS, ToolCase, from_json

SET = encode([b"SET", b"a", b"1"])


def last_incr(server: Server) -> Path:
    return max((server.directory / "appendonlydir").glob("*.incr.aof"))


def damage(path: Path, text: bytes) -> None:
    path.write_bytes(path.read_bytes().replace(text, text.upper(), 1))


class RedisLogTest(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.redis = self.started(
            self.server(DEBIAN_REDIS, "--appendonly", "yes", "--appendfsync", "always"), ALL_TYPES)
        self.redis.rewrite_log()
        self.send(self.redis, [["MULTI"], ["SET", "user:9", b"\x1b\xff"], ["SELECT", 5],
                               ["MSET", "x", "user:0", "user:8", 8], ["EXEC"], ["DEL", "x"]])

    def test_a_manifest_its_folder_and_the_directory_are_the_same_log(self) -> None:
        for path in ["", "appendonlydir", "appendonlydir/appendonly.aof.manifest"]:
            report = self.report("aof", "check", self.redis.directory / path)
            self.assertEqual([report["valid"], report["base_keys"], report["commands"]],
                             [True, ALL_TYPES_KEYS, 5])

    def test_info_lists_files_and_commands(self) -> None:
        report = self.report("aof", "info", self.redis.directory)
        self.assertEqual([(file["role"], file["format"]) for file in report["files"]],
                         [("base", "REDIS0010"), ("incr", "commands")])
        self.assertCountEqual([row["command"] for row in report["by_command"]],
                              ["multi", "set", "mset", "exec", "del"])

    def test_dump_filters_by_key_database_and_command(self) -> None:
        def commands(*filters: str) -> list[list[bytes]]:
            lines = self.lines("aof", "dump", self.redis.directory, "--format", "json", *filters)
            return [list(map(from_json, line["command"])) for line in lines if "command" in line]

        self.assertEqual(commands("--pattern", "user:[09]"), [[b"SET", b"user:9", b"\x1b\xff"]])
        self.assertEqual([command[0] for command in commands("--db", "5")], [b"MSET", b"DEL"])
        self.assertEqual(commands("--command", "del"), [[b"DEL", b"x"]])

    def test_resp_and_import_give_the_same_contents(self) -> None:
        target = self.started(self.server(DEBIAN_REDIS))
        self.pipe(self.run_tool("aof", "dump", self.redis.directory, "--format", "resp").stdout,
                  target)
        self.assert_same(contents(target), contents(self.redis))
        self.run_tool("aof", "import", self.redis.directory, "--dir", self.folder)
        self.run_tool("rdb", "export", self.folder / "out.rdb", "--dir", self.folder)
        self.assert_same(contents(self.loaded(self.folder / "out.rdb")), contents(self.redis))

    def test_a_damaged_base_is_neither_fixed_nor_imported(self) -> None:
        self.redis.kill()
        base = next(self.redis.directory.glob("appendonlydir/*.base.rdb"))
        damage(base, b"elsewhere")
        report = self.report("aof", "check", self.redis.directory, "--fix", status=1)
        self.assertEqual((report["file"], report["offset"]), (str(base), base.stat().st_size - 8))
        self.assertIn("offset",
                      self.refusal("aof", "import", self.redis.directory, "--dir", self.folder))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["spillway.lock"])


class TimeTest(ToolCase):
    def test_info_and_dump_show_the_times_that_the_log_states(self) -> None:
        log = self.write("log.aof",
                         b"#TS:60\r\n" + SET + b"#TS:90\r\n" + encode([b"DEL", b"\x1b"]))
        report = self.report("aof", "info", log)
        self.assertEqual((report["first_time"], report["last_time"]),
                         ("1970-01-01T00:01:00Z", "1970-01-01T00:01:30Z"))
        self.assertEqual(self.run_tool("aof", "dump", log).stdout.decode().splitlines(),
                         ["# log.aof", '1970-01-01T00:01:00Z 8 [0] "SET" "a" "1"',
                          '1970-01-01T00:01:30Z 43 [0] "DEL" "\\x1b"'])


class FixTest(ToolCase):
    def test_what_is_cut_is_kept_and_no_earlier_cut_is_overwritten(self) -> None:
        tails = [SET[:-3], encode([b"MULTI"]) + SET, bytes(100), b"junk\r\n" + SET]
        for number, tail in enumerate(tails, 1):
            log = self.write("log.aof", SET + tail)
            self.assertEqual(self.report("aof", "check", log, status=1)["offset"], len(SET))
            self.assertEqual(log.read_bytes(), SET + tail)
            self.assertEqual(self.report("aof", "check", log, "--fix")["kept_in"],
                             f"{log}.cut.{number}")
            self.assertEqual(log.read_bytes(), SET)
        self.assertEqual([path.read_bytes() for path in sorted(self.folder.glob("*.cut.*"))], tails)

    def test_a_file_that_is_no_log_is_left_alone(self) -> None:
        notes = self.write("notes.txt", b"not a log\n")
        self.assertIn("no AOF", self.report("aof", "check", notes, "--fix", status=1)["not_fixed"])
        self.assertEqual(notes.read_bytes(), b"not a log\n")

    def test_only_the_last_file_is_cut(self) -> None:
        first = self.write("one", SET + SET[:-3])
        self.write("two", SET)
        self.write("log.manifest", b"file one seq 1 type i\nfile two seq 2 type i\n")
        report = self.report("aof", "check", self.folder, "--fix", status=1)
        self.assertIn("later files", report["not_fixed"])
        self.assertEqual(first.read_bytes(), SET + SET[:-3])

    def test_a_command_that_cannot_run_is_a_fault_but_is_not_cut(self) -> None:
        for command, skippable in [([b"VADD", b"key"], True), ([b"SET", b"key"], False)]:
            log = self.write("log.aof", SET + encode(command) + SET)
            report = self.report("aof", "check", log, "--fix", status=1)
            self.assertEqual((report["offset"], "kept_in" in report), (len(SET), False))
            self.run_tool("aof", "check", log, "--skip-unsupported", status=0 if skippable else 1)


class SpillwayLogTest(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.ours = self.started(self.spillway(),
                                 [["SET", name, name * 3] for name in ["one", "two", "six", "ten"]])

    def keys_after_start(self) -> object:
        return self.send(self.started(self.ours), [["DBSIZE"]])[0]

    def test_a_log_in_use_is_checked_but_not_fixed(self) -> None:
        self.assertEqual(self.report("aof", "check", self.ours.directory)["commands"], 4)
        self.assertIn("in use", self.refusal("aof", "check", self.ours.directory, "--fix"))

    def test_an_unfinished_commit_is_cut(self) -> None:
        self.ours.kill()
        log = last_incr(self.ours)
        whole = log.read_bytes()
        log.write_bytes(whole[:whole.index(b"tentent")].ljust(len(whole), b"\0"))
        self.assertTrue(self.report("aof", "check", self.ours.directory, "--fix")["torn_tail"])
        self.assertEqual(self.keys_after_start(), 3)

    def test_acknowledged_commits_are_cut_only_when_asked_in_so_many_words(self) -> None:
        self.ours.kill()
        log = last_incr(self.ours)
        whole = log.read_bytes()
        for broken in [b"!" + whole[1:], whole.replace(b"twotwo", b"TWOTWO")]:
            log.write_bytes(broken)
            report = self.report("aof", "check", self.ours.directory, "--fix", status=1)
            self.assertIn("--discard-acknowledged", report["not_fixed"])
            self.assertEqual(log.read_bytes(), broken)
        self.run_tool("aof", "check", self.ours.directory, "--fix", "--discard-acknowledged")
        self.assertEqual(self.keys_after_start(), 1)
        self.assertIn(b"tententen", Path(f"{log}.cut.1").read_bytes())

    def test_commits_that_the_store_holds_are_never_cut(self) -> None:
        self.ours.stop()
        damage(last_incr(self.ours), b"twotwo")
        report = self.report("aof", "check", self.ours.directory, "--fix",
                             "--discard-acknowledged", status=1)
        self.assertIn("BGREWRITEAOF", report["not_fixed"])
        self.assertEqual(self.keys_after_start(), 4)
        self.ours.rewrite_log()
        self.run_tool("aof", "check", self.ours.directory)
