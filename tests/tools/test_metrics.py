"""The Prometheus endpoint, as a scraper sees it."""

import re
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection

from harness.connection import HOST, Connection, encode
from harness.replies import text
from harness.server import Server, reserve_port
from tool_case import BIN, ToolCase

Samples = dict[str, float]
SAMPLE = re.compile(r'spillway_([a-z_]+(?:\{(?:[a-z]+="(?:[^"\\]|\\["\\])*",?)+\})?) (\S+)')


def fetch(port: int, path: str = "/metrics") -> tuple[int, str]:
    with closing(HTTPConnection(HOST, port, timeout=60)) as web:
        web.request("GET", path)
        response = web.getresponse()
        return response.status, response.read().decode("ascii")


class MetricsTest(ToolCase):
    def watched(self, *options: str) -> tuple[Server, int]:
        port: int = self.enterContext(reserve_port()).getsockname()[1]
        return self.started(self.spillway("--metrics-port", str(port), *options)), port

    def scrape(self, port: int,
               until: Callable[[Samples], object] = lambda seen: seen["responsive"]) -> Samples:
        for _ in range(600):
            samples: Samples = {}
            for line in fetch(port)[1].splitlines():
                if line.startswith(("# HELP ", "# TYPE ", "exposer_")):
                    continue
                sample = SAMPLE.fullmatch(line)
                assert sample and sample[1] not in samples, line
                samples[sample[1]] = float(sample[2])
            if until(samples):
                return samples
            time.sleep(0.1)
        self.fail(samples)

    def test_figures_are_those_of_info(self) -> None:
        server, port = self.watched()
        self.send(server, [["SET", "a", 1], ["SET", "b", 2], ["HSET", "h", "f", 3],
                           ["DEBUG", "SPILL"], ["GET", "a"], ["DEBUG", "SLEEP", "0.02"]])
        seen = self.scrape(port)
        info = dict(line.split(":", 1) for line in
                    text(self.send(server, [["INFO"]])[0]).decode().splitlines() if ":" in line)
        for name, value in {
            'commands_total{command="set"}': 2,
            'command_duration_seconds_count{command="set"}': 2,
            'command_duration_seconds_bucket{command="set",le="+Inf"}': 2,
            "cold_keys": 2,
            "hot_keys": 1,
            "spilled_keys_total": 3,
            "log_syncs_total": 3,
            "checkpoint_failing": 0,
            "checkpoint_lag_seconds": 0,
            "is_replica": 0,
            "memory_limit_bytes": 128 * 1024 * 1024,
            "key_lookups_total": int(info["key_lookups"]),
            'type_bytes{type="list"}': 0,
        }.items():
            self.assertEqual(seen[name], value, name)
        self.assertAlmostEqual(seen["log_sync_seconds_total"], int(info["log_sync_usec"]) / 1e6)
        self.assertGreater(seen["log_sync_seconds_total"], 0)
        self.assertGreater(seen['type_bytes{type="hash"}'], 0)

    def test_every_metric_has_a_sample_on_a_primary_or_its_replica(self) -> None:
        primary, primary_port = self.watched()
        _, replica_port = self.watched("--replicaof", f"{HOST} {primary.port}")
        with closing(Connection(primary.port)) as link:
            link.call("NO-SUCH-COMMAND")
        seen = self.scrape(replica_port, lambda seen: seen.get("primary_link_up"))
        self.assertEqual(seen["is_replica"], 1)
        seen |= self.scrape(primary_port)
        self.assertEqual(set(re.findall(r"# TYPE spillway_(\w+)", fetch(primary_port)[1])),
                         {re.sub(r"(_bucket|_sum|_count)?\{.*", "", name) for name in seen})

    def test_its_settings_can_be_written_back_but_not_changed(self) -> None:
        server, port = self.watched()
        self.send(server, [["CONFIG", "SET", "metrics-port", port, "metrics-bind", HOST]])
        with closing(Connection(server.port)) as link:
            self.assertIn("immutable", str(link.call("CONFIG", "SET", "metrics-port", 0)))

    def test_users_text_stays_inside_its_label(self) -> None:
        server, port = self.watched()
        with closing(Connection(server.port)) as link:
            link.call("EVAL", "return {err = ARGV[1]}", 0, b'A"}\\\xff is made up')
        self.assertEqual(self.scrape(port)[r'errors_total{code="A\\\"}\\\\\\xff"}'], 1)

    def test_scraper_that_stalls_holds_up_nobody(self) -> None:
        server, port = self.watched()
        with socket.create_connection((HOST, port)) as stalled:
            stalled.sendall(b"GET /metrics HTT")
            self.send(server, [["SET", "a", 1]])
            self.assertEqual(self.scrape(port)["hot_keys"], 1)
        self.assertEqual(fetch(port, "/spillway.lock")[0], 404)

    def test_endless_script_shows_as_unresponsive(self) -> None:
        server, port = self.watched("--busy-reply-threshold", "10")
        with closing(Connection(server.port)) as link:
            link.send(encode([b"EVAL", b"while true do end", b"0"]))
            self.assertEqual(self.scrape(port, lambda seen: not seen["responsive"]),
                             {"responsive": 0})
            self.send(server, [["SCRIPT", "KILL"]])
            link.read()
        self.assertIn("hot_keys", self.scrape(port))

    def test_it_stays_on_loopback_whatever_bind_says(self) -> None:
        _, port = self.watched("--bind", f"{HOST} 127.0.0.2")
        with open("/proc/net/tcp") as table:
            rows = [line.split() for line in table]
        self.assertEqual([row[1] for row in rows
                          if row[1].endswith(f":{port:04X}") and row[3] == "0A"],
                         [f"0100007F:{port:04X}"])

    def test_address_that_cannot_be_used_stops_the_start(self) -> None:
        port = str(self.enterContext(reserve_port()).getsockname()[1])
        for address, message in [(HOST, "Address already in use. Stop the program"),
                                 ("", "metrics-bind names no address")]:
            result = subprocess.run([BIN / "spillway-server", "--dir", self.folder, "--port", port,
                                     "--metrics-port", port, "--metrics-bind", address],
                                    capture_output=True, text=True, timeout=60)
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
