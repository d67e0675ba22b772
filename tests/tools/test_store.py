"""`spillway store`, on directories that real servers have left."""

import shutil
from typing import Any

from backup_support import DirectoryTest, fingerprints, flip, largest


class StoreTest(DirectoryTest):
    def leave_filled(self, *options: str) -> dict[bytes, Any]:
        server = self.start(*options)
        server.fill()
        contents = server.contents()
        server.stop()
        return contents

    def check(self, code: int = 0) -> Any:
        return self.tool("store", "check", "--dir", self.data, code=code)

    def test_info_and_check_count_every_type_and_change_nothing(self) -> None:
        contents = self.leave_filled()
        before = fingerprints(self.data)
        info = self.tool("store", "info", "--dir", self.data)
        self.assertEqual(info["databases"], [{"database": 0, "keys": len(contents), "expiring": 2}])
        self.assertEqual(len(info["families"]), 12)
        checked = self.check()
        self.assertEqual((checked["sound"], checked["keys"]), (True, len(contents)))
        self.assertGreater(checked["pages"], 100)
        self.assertEqual(fingerprints(self.data), before)

    def test_store_is_sound_after_values_shrink_move_and_go(self) -> None:
        self.leave_filled()
        server = self.start()
        for command in ("LTRIM list:3000 5 6", "MOVE zset:3000 1", "COPY set:3000 copy DB 2",
                        "SET hash:3000 text", "RENAME set:3000 string:3000", "SWAPDB 1 2",
                        "XTRIM stream:3000 MAXLEN 0", "SELECT 1", "FLUSHDB"):
            server.run(*command.split())
        self.assertIn("in use", self.refusal("store", "check", "--dir", self.data))
        server.stop()
        self.assertTrue(self.check()["sound"])

    def test_crashed_directory_is_sound_with_or_without_a_base(self) -> None:
        for appendonly in ("yes", "no"):
            self.leave_filled("--appendonly", appendonly)
            server = self.start("--appendonly", appendonly)
            server.run("FLUSHALL")
            server.kill()
            self.assertTrue(self.check()["sound"])
        self.assertIn("no base", self.refusal("store", "rebuild", "--dir", self.data))

    def test_damaged_table_is_named_and_a_rebuild_mends_it(self) -> None:
        contents = self.leave_filled()
        table = largest(self.data, "*.sst")
        flip(table)
        checked = self.check(code=1)
        self.assertIn(table.name, checked["faults"][0]["fault"])
        self.assertIn("store rebuild", checked["way_back"])
        self.tool("store", "rebuild", "--dir", self.data)
        self.assertTrue(self.check()["sound"])
        self.assertEqual(self.start().contents(), contents)

    def test_damaged_log_is_named_with_the_way_back(self) -> None:
        self.leave_filled()
        incr = largest(self.data, "*.incr.aof")
        flip(incr)
        checked = self.check(code=1)
        self.assertIn(f"{incr.name} is damaged at offset", checked["faults"][0]["fault"])
        self.assertIn("BGREWRITEAOF", checked["way_back"])
        server = self.start()
        server.rewrite_log()
        server.stop()
        self.assertTrue(self.check()["sound"])

        base = largest(self.data, "*.base.rdb")
        flip(base)
        self.assertIn(base.name, self.check(code=1)["faults"][0]["fault"])
        shutil.rmtree(self.data / "store")
        self.assertIn("spillway restore", self.check(code=1)["way_back"])

    def test_folder_without_data_is_refused(self) -> None:
        for command in ("info", "check", "rebuild"):
            self.assertIn("not a data", self.refusal("store", command, "--dir", self.root))
        self.assertEqual(list(self.root.iterdir()), [])
