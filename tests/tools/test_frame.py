"""Help, exit codes, and how users' bytes are shown."""

import codecs
import csv
import io
import os
import pty
import random
import re
import shlex
import subprocess

from tool_case import BIN, ToolCase, from_json, plain_rdb, short

AWKWARD = [b"\x1b[2J", b"a\r\nb", b"\x7f", b"\xc2\x9b31m", "\u202egpj".encode(), b"\\x41", b"\xff",
           b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82", b'say "a,b"', b"=1+1",
           b"+1", b"-1+1", b"@SUM(A1)", b" =1", b"\t=1", b"a;=1", b"-inf", b"\0",
           "größe 😀".encode()]
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def unescape(cell: str) -> bytes:
    return codecs.decode(cell.encode(), "unicode_escape").encode("latin-1")


class FrameTest(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        draw = random.Random(1)
        self.names = list(dict.fromkeys(AWKWARD + [draw.randbytes(3) for _ in range(500)]))
        self.dump = self.write("odd.rdb", plain_rdb(*(b"\0" + short(n) * 2 for n in self.names)))

    def test_each_command_has_help_whose_examples_parse(self) -> None:
        groups = {"rdb": "check info keys top dump diff import export",
                  "aof": "check info dump import"}
        for group, names in groups.items():
            for name in names.split():
                text = self.run_tool(group, name, "--help").stdout.decode()
                examples = re.findall(rf"^  spillway ({group} {name} [^|>\n]*)", text, re.M)
                self.assertTrue(examples, text)
                for example in examples:
                    words = shlex.split(example.replace("/var/lib/", ""))
                    result = subprocess.run([BIN / "spillway", *words], cwd=self.folder,
                                            capture_output=True)
                    self.assertEqual(result.returncode, 1, (example, result.stderr))

    def test_misuse_exits_with_2(self) -> None:
        top = ["rdb", "top", str(self.dump)]
        for words in [top[:0], ["rdb"], ["nonsense"], ["rdb", "check"], [*top, "-n", "-1"],
                      [*top, "--type", "hashes"], [*top, "extra"],
                      ["rdb", "import", "x", "--dir", "y", "--memory", "much"]]:
            self.assertTrue(self.run_tool(*words, status=2).stderr)

    def test_a_failure_is_reported_as_json_too(self) -> None:
        self.assertIn("does not exist", self.report("rdb", "info", "nowhere", status=1)["error"])
        self.assertIn("not a regular file", self.refusal("rdb", "check", self.folder))

    def test_output_that_cannot_be_written_is_a_failure(self) -> None:
        for redirection in [">/dev/full", ">&-"]:
            for command in ["check", "dump", "keys", "check --help"]:
                result = subprocess.run(
                    ["sh", "-c", f'"$0" rdb {command} "$1" {redirection}', BIN / "spillway",
                     self.dump], capture_output=True)
                self.assertEqual(result.returncode, 1)
                self.assertIn(b"cannot write to standard output", result.stderr)

    def test_nothing_for_a_terminal_holds_control_characters(self) -> None:
        empty = self.write("\x1b.rdb", plain_rdb())
        outputs = [self.run_tool("rdb", "diff", self.dump, empty, status=1).stdout,
                   self.run_tool("rdb", "check", empty).stdout,
                   self.run_tool("rdb", "info", "\x1b[2J", status=1).stderr]
        for words in [["keys"], ["top", "-n", "999"], ["info", "--separator", "2"], ["dump"],
                      ["dump", "--format", "csv"]]:
            outputs.append(self.run_tool("rdb", *words, self.dump).stdout)
        for output in outputs:
            self.assertIsNone(UNSAFE.search(output.decode()))

    def test_names_in_text_can_be_read_back(self) -> None:
        lines = self.run_tool("rdb", "keys", self.dump).stdout.decode().split("\n")[:-1]
        self.assertEqual([unescape(line.split("\t")[5]) for line in lines], self.names)
        self.assertTrue(lines[len(AWKWARD) - 1].endswith("größe 😀"))

    def test_json_gives_back_any_bytes(self) -> None:
        keys = self.lines("rdb", "dump", self.dump)
        self.assertEqual([from_json(key["key"]) for key in keys], self.names)
        self.assertEqual([from_json(key["value"]) for key in keys], self.names)
        biggest = self.report("rdb", "top", self.dump, "-n", "999")["biggest"]
        self.assertCountEqual([from_json(row["key"]) for row in biggest], self.names)

    def test_csv_gives_back_any_bytes_and_holds_no_formula(self) -> None:
        text = self.run_tool("rdb", "dump", self.dump, "--format", "csv").stdout.decode()
        rows = list(csv.DictReader(io.StringIO(text), strict=True))
        for column in ["key", "value"]:
            self.assertEqual([unescape(row[column]) for row in rows], self.names)
            self.assertEqual([row for row in rows if row[column][0] in "=+-@ \t"], [])

    def test_resp_is_not_written_to_a_terminal(self) -> None:
        terminal = pty.openpty()
        for end in terminal:
            self.addCleanup(os.close, end)
        result = subprocess.run([BIN / "spillway", "rdb", "dump", self.dump, "--format", "resp"],
                                stdout=terminal[1], stderr=subprocess.PIPE, timeout=10)
        self.assertEqual(result.returncode, 1)
        self.assertIn(b"RESP is binary", result.stderr)
