"""rdb import and rdb export."""

from samples import ALL_TYPES, ALL_TYPES_KEYS
from server_contents import contents
from tool_case import FAR_FUTURE_MS, ToolCase, plain_rdb, short


class ImportTest(ToolCase):
    def test_an_import_is_served_and_its_export_loads_in_redis(self) -> None:
        dump = self.saved(ALL_TYPES)
        server = self.spillway()
        report = self.report("rdb", "import", dump, "--dir", server.directory)
        self.assertEqual((report["keys"], report["libraries"]), (ALL_TYPES_KEYS, 1))
        exported = self.folder / "out.rdb"
        report = self.report("rdb", "export", exported, "--dir", server.directory)
        self.assertEqual(report["version"], "REDIS0010")
        self.assert_same(contents(self.loaded(exported)), contents(self.loaded(dump)))
        self.run_tool("rdb", "diff", dump, exported)
        self.assertEqual(self.send(self.started(server), [["LLEN", "list"]]), [20_000])

    def test_a_damaged_file_gives_an_offset_and_leaves_no_store(self) -> None:
        whole = self.saved(ALL_TYPES).read_bytes()
        for broken in [whole[:5], whole[:len(whole) // 2], whole[:-1], whole[:-8] + b"checksum"]:
            dump = self.write("bad.rdb", broken)
            self.assertRegex(self.refusal("rdb", "import", dump, "--dir", self.folder / "data"),
                             r"bad.rdb, offset \d+")
            self.assertLessEqual({path.name for path in (self.folder / "data").glob("*")},
                                 {"spillway.lock"})

    def test_data_is_replaced_only_when_asked_and_is_kept_even_then(self) -> None:
        words = ["rdb", "import", str(self.saved([["SET", "a", 1]])), "--dir", str(self.folder)]
        self.run_tool(*words)
        self.assertIn("not empty", self.refusal(*words))
        self.assertTrue(self.report(*words, "--replace")["set_aside_in"].endswith("import.1"))
        self.assertTrue((self.folder / "before-import.1/store").is_dir())

    def test_an_unsupported_value_stops_it_unless_it_is_to_be_skipped(self) -> None:
        array = b"\x1c" + short(b"cells") + b"\1\0\0\0" + short(b"x")
        dump = self.write("array.rdb", plain_rdb(array, b"\0" + short(b"a") * 2))
        self.assertEqual(self.report("rdb", "check", dump)["unsupported"][0]["type"], "array")
        words = ["rdb", "import", str(dump), "--dir", str(self.folder / "data")]
        self.assertRegex(self.refusal(*words), '"cells".* array')
        report = self.report(*words, "--skip-unsupported")
        self.assertEqual((report["keys"], report["skipped"]), (1, [{"name": "array", "count": 1}]))


class ExportTest(ToolCase):
    def test_a_directory_in_use_is_refused_and_a_crashed_one_gives_all(self) -> None:
        server = self.started(self.spillway(), [["SET", "early", 1]])
        server.stop()
        self.started(server, [["RPUSH", "late", "a", "b"], ["SELECT", 2], ["SET", "last", 3]])
        words = ["rdb", "export", str(self.folder / "out.rdb"), "--dir", str(server.directory)]
        self.assertIn("BGSAVE", self.refusal(*words))
        self.assertEqual(list(self.folder.iterdir()), [])
        server.kill()
        for _ in range(2):
            self.run_tool(*words, "--replace")
            self.assertCountEqual(
                [(key["db"], key["value"]) for key in self.lines("rdb", "dump", words[2])],
                [(0, "1"), (0, ["a", "b"]), (2, "3")])
        self.assertEqual(self.send(self.started(server), [["LLEN", "late"]]), [2])

    def test_a_crashed_directory_may_have_any_number_of_databases(self) -> None:
        server = self.started(self.spillway("--databases", "32"),
                              [["SELECT", 20], ["SET", "a", "b"]])
        server.kill()
        report = self.report("rdb", "export", self.folder / "out.rdb", "--dir", server.directory)
        self.assertEqual(report["keys"], 1)

    def test_a_directory_without_a_store_is_refused_and_left_alone(self) -> None:
        for directory in [self.folder, self.folder / "missing"]:
            self.assertIn("no store", self.refusal("rdb", "export", self.folder / "out.rdb",
                                                   "--dir", directory))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_file_is_not_overwritten_unasked(self) -> None:
        server = self.started(self.spillway())
        server.stop()
        target = self.write("out.rdb", b"precious")
        self.assertIn("--replace", self.refusal("rdb", "export", target, "--dir", server.directory))
        self.assertEqual(target.read_bytes(), b"precious")

    def test_the_server_starts_beside_an_export_in_its_directory(self) -> None:
        server = self.started(self.spillway(), [["SET", "a", "b"]])
        server.stop()
        self.run_tool("rdb", "export", server.directory / "dump.rdb", "--dir", server.directory)
        self.assertEqual(self.send(self.started(server), [["GET", "a"]]), [b"b"])

    def test_field_expiries_take_the_form_of_the_target(self) -> None:
        server = self.started(self.spillway(), [
            ["HSET", "hash", "a", 1, "b", 2],
            ["HPEXPIREAT", "hash", FAR_FUTURE_MS, "FIELDS", 1, "a"]])
        server.stop()
        for target, version in [("redis", "REDIS0012"), ("valkey", "VALKEY080")]:
            report = self.report("rdb", "export", self.folder / target, "--dir", server.directory,
                                 "--for", target)
            self.assertEqual(report["version"], version)
        self.run_tool("rdb", "diff", self.folder / "redis", self.folder / "valkey")

    def test_filters_compare_and_dump_whatever_their_compression(self) -> None:
        server = self.started(self.spillway(), [["BF.ADD", "seen", "x"]])
        server.stop()
        packed, plain = self.folder / "packed.rdb", self.folder / "plain.rdb"
        self.run_tool("rdb", "export", packed, "--dir", server.directory)
        self.run_tool("rdb", "export", plain, "--dir", server.directory, "--uncompressed")
        self.run_tool("rdb", "diff", packed, plain)
        target = self.started(self.spillway())
        self.pipe(self.run_tool("rdb", "dump", packed, "--format", "resp").stdout, target)
        self.assertEqual(self.send(target, [["BF.MEXISTS", "seen", "x", "y"]]), [[1, 0]])
