"""rdb check, info, keys, top, dump and diff."""

import csv
import io
import struct
from pathlib import Path

from samples import ALL_TYPES, ALL_TYPES_KEYS, LIBRARY, LONG_STRING
from server_contents import contents
from tool_case import DEBIAN_REDIS, FAR_FUTURE_MS, Commands, ToolCase, from_json, plain_rdb, short

PLAIN_ENCODINGS = ["--rdbcompression", "no", "--hash-max-listpack-entries", "0",
                   "--zset-max-listpack-entries", "0", "--set-max-intset-entries", "0",
                   "--list-max-listpack-size", "7", "--stream-node-max-entries", "2"]


def string(name: bytes, value: bytes = b"v") -> bytes:
    return b"\0" + short(name) + short(value)


def big_set(members: list[bytes]) -> bytes:
    return b"\2\3big\x80" + struct.pack(">I", len(members)) + b"".join(map(short, members))


class CheckTest(ToolCase):
    def test_a_sound_file_is_valid(self) -> None:
        report = self.report("rdb", "check", self.saved(ALL_TYPES))
        self.assertEqual(
            [report[name] for name in ["valid", "keys", "libraries", "databases_needed"]],
            [True, ALL_TYPES_KEYS, 1, 4])

    def test_truncation_and_damage_give_an_offset(self) -> None:
        whole = self.saved([["SET", "a", "b" * 40], ["RPUSH", "list", 1, "two"]]).read_bytes()
        for place in range(0, len(whole), 5):
            flipped = whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1:]
            for broken in [whole[:place], flipped]:
                report = self.report("rdb", "check", self.write("bad.rdb", broken), status=1)
                self.assertFalse(report["valid"])
                self.assertLessEqual(report["offset"], len(broken))

    def test_a_key_that_comes_twice_is_found_among_few_or_many(self) -> None:
        for count in [1, 50_000]:
            keys = [string(b"%d" % number) for number in range(count)]
            self.run_tool("rdb", "check", self.write("ok.rdb", plain_rdb(*keys, b"\xfe\1", *keys)))
            dump = self.write("twice.rdb", plain_rdb(*keys, string(b"0")))
            report = self.report("rdb", "check", dump, status=1)
            self.assertEqual(report["offset"], 9 + sum(map(len, keys)))
            self.assertEqual(report["fault"], 'the key "0" in database 0 comes twice')
            self.run_tool("rdb", "check", dump, "--quick")

    def test_a_member_that_comes_twice_is_found_among_few_or_many(self) -> None:
        for count in [1, 50_000]:
            members = [b"%d" % number for number in range(count)]
            sound = big_set(members).replace(b"big", b"one", 1)
            dump = self.write("twice.rdb", plain_rdb(sound, big_set(members + members[-1:])))
            self.assertIn(f'holds "{count - 1}" twice',
                          self.report("rdb", "check", dump, status=1)["fault"])


class ListingTest(ToolCase):
    def test_info_counts_by_database_type_prefix_and_ttl(self) -> None:
        dump = self.saved([*ALL_TYPES, ["SET", "soon", 1, "EX", 600]])
        report = self.report("rdb", "info", dump)

        def counts(column: str) -> dict[object, int]:
            return {row[column]: row["keys"] for row in report[f"by_{column}"]}

        self.assertEqual([(row["db"], row["keys"]) for row in report["by_database"]],
                         [(0, 13), (3, 2)])
        self.assertEqual(counts("type"),
                         {"string": 7, "list": 1, "set": 2, "hash": 1, "zset": 1, "stream": 3})
        self.assertEqual(counts("ttl"), {"under 1 hour": 1, "30 days or more": 2, "none": 12})
        self.assertEqual(counts("prefix")["user:"], 3)
        self.assertAlmostEqual(sum(row["bytes"] for row in report["by_type"]), report["bytes"],
                               delta=250)
        self.assertIn(b"#" * 30, self.run_tool("rdb", "info", dump).stdout)

    def test_info_keeps_the_heavy_prefixes_among_too_many(self) -> None:
        keys = [string(b"%d:" % n if n % 10 else b"heavy:%d" % n) for n in range(130_000)]
        report = self.report("rdb", "info", self.write("many.rdb", plain_rdb(*keys)))
        self.assertFalse(report["prefixes_exact"])
        self.assertEqual((report["by_prefix"][0]["prefix"], report["by_prefix"][0]["keys"]),
                         ("heavy:", 13_000))
        self.assertEqual(sum(row["keys"] for row in report["by_prefix"]), 130_000)

    def test_keys_and_top_filter_and_rank(self) -> None:
        dump = self.saved(ALL_TYPES, "--rdbcompression", "no")

        def names(*filters: str) -> list[str]:
            return sorted(key["key"] for key in self.lines("rdb", "keys", dump, "--json", *filters))

        def top(*options: str) -> list[str]:
            return [row["key"] for row in self.report("rdb", "top", dump, *options)["biggest"]]

        self.assertEqual(names("--pattern", "user:*"), ["user:1", "user:1", "user:2"])
        self.assertEqual(names("--db", "3"), ["user:1"])
        self.assertEqual(names("--type", "HASH", "--type", "zset"), ["hash", "zset"])
        self.assertEqual(top("-n", "2"), ["long", "list"])
        self.assertEqual(top("-n", "3", "--by", "elements"), ["list", "stream", "zset"])
        self.assertEqual(top("-n", "0"), [])


class DumpTest(ToolCase):
    def test_json_holds_each_type(self) -> None:
        lines = self.lines("rdb", "dump", self.saved(ALL_TYPES))
        self.assertEqual(lines[0], {"type": "library", "value": LIBRARY})
        keys = {from_json(line["key"]): line for line in lines[1:] if line["db"] == 0}
        self.assertEqual(keys[b"user:2"], {"db": 0, "key": "user:2", "type": "string",
                                           "expires_at_ms": FAR_FUTURE_MS, "value": "-12345"})
        self.assertEqual(keys[b""]["value"], "")
        self.assertEqual(from_json(keys[b"long"]["value"]), LONG_STRING)
        self.assertEqual(keys[b"list"]["value"], list(map(str, range(20_000))))
        self.assertIn({"field": "name", "value": "value"}, keys[b"hash"]["value"])
        self.assertEqual({item["member"]: item["score"] for item in keys[b"zset"]["value"]},
                         {"low": "-inf", "tiny": 5e-324, "tenth": 0.1, "high": "inf"})
        stream = keys[b"stream"]["value"]
        self.assertEqual(list(map(from_json, stream["entries"][0]["fields"])),
                         [b"n", b"3", b"bytes", b""])
        self.assertEqual(
            {group["name"]: {consumer["name"]: len(consumer["pending"])
                             for consumer in group["consumers"]} for group in stream["groups"]},
            {"busy": {"alice": 6, "bob": 3}, "slow": {"carol": 2, "idle": 0}, "unused": {}})

    def test_csv_has_a_row_for_each_element(self) -> None:
        dump = self.saved([["RPUSH", "a", "x", "y"], ["ZADD", "b", "-1.5", "m"],
                           ["XADD", "c", "1-1", "f", "v"], ["HSET", "d", "f", "v"]])
        text = self.run_tool("rdb", "dump", dump, "--format", "csv").stdout.decode()
        self.assertCountEqual(
            [[row[name] for name in ["key", "id", "field", "value"]]
             for row in csv.DictReader(io.StringIO(text))],
            [["a", "0", "", "x"], ["a", "1", "", "y"], ["b", "", "m", "-1.5"],
             ["c", "1-1", "f", "v"], ["d", "", "f", "v"]])

    def test_resp_makes_the_same_contents_in_place_of_what_was_there(self) -> None:
        dump = self.saved(ALL_TYPES)
        commands = self.run_tool("rdb", "dump", dump, "--format", "resp").stdout
        target = self.started(self.server(DEBIAN_REDIS), [["SET", "list", "in the way"]])
        self.pipe(commands * 2, target)
        self.assert_same(contents(target), contents(self.loaded(dump)))
        self.pipe(commands, self.started(self.spillway()))

    def test_a_damaged_file_gives_no_resp_at_all(self) -> None:
        dump = self.write("cut.rdb", self.saved(ALL_TYPES).read_bytes()[:-1])
        result = self.run_tool("rdb", "dump", dump, "--format", "resp", status=1)
        self.assertEqual(result.stdout, b"")
        self.assertIn(b"offset", result.stderr)


class DiffTest(ToolCase):
    def changed(self, dump: Path, commands: Commands) -> Path:
        server = self.loaded(dump)
        self.send(server, [*commands, ["SAVE"]])
        return server.directory / "dump.rdb"

    def test_encodings_do_not_count(self) -> None:
        dump = self.saved(ALL_TYPES)
        other = self.server(DEBIAN_REDIS, *PLAIN_ENCODINGS)
        self.pipe(self.run_tool("rdb", "dump", dump, "--format", "resp").stdout,
                  self.started(other))
        self.send(other, [["SAVE"]])
        report = self.report("rdb", "diff", dump, other.directory / "dump.rdb")
        self.assertEqual((report["same"], report["equal"]), (True, ALL_TYPES_KEYS + 1))

    def test_each_kind_of_difference_is_named(self) -> None:
        dump = self.saved(ALL_TYPES)
        other = self.changed(dump, [
            ["DEL", "set"], ["SET", "new", 1], ["SET", "set:numbers", 1], ["PERSIST", "hash"],
            ["LMOVE", "list", "list", "LEFT", "RIGHT"], ["ZADD", "zset", "0.2", "tenth"],
            ["SETRANGE", "long", 2_000_000, "!"], ["XACK", "stream", "busy", "4-1"],
            ["FUNCTION", "FLUSH"]])
        report = self.report("rdb", "diff", dump, other, status=1)
        self.assertEqual(
            {row["key"]: row["difference"] for row in report["differences"]},
            {"set": "only in first", "lib": "only in first", "new": "only in second",
             "set:numbers": "type", "hash": "expiry", "list": "value", "zset": "value",
             "long": "value", "stream": "value"})
        self.run_tool("rdb", "diff", dump, other, "--pattern", "hash", "--ignore-ttl")

    def test_more_keys_than_are_sorted_in_memory(self) -> None:
        keys = [string(b"%d" % number) for number in range(750_000)]
        first = self.write("first.rdb", plain_rdb(*keys))
        second = self.write("second.rdb", plain_rdb(*keys[:1:-1], string(b"1", b"other")))
        report = self.report("rdb", "diff", first, second, status=1)
        self.assertEqual(report["equal"], 749_998)
        self.assertEqual([(row["key"], row["difference"]) for row in report["differences"]],
                         [("0", "only in first"), ("1", "value")])
