"""The Debian package and `cmake --install`, each unpacked in a scratch folder."""

import os
import re
import socket
import subprocess
from pathlib import Path

from harness.server import reserve_port
from tool_case import BIN, Argument, ToolCase

PROGRAMS = ["spillway", "spillway-bench", "spillway-server"]


def output_of(*command: Argument) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class PackageTest(ToolCase):
    def expect_service_runs(self, command: list[str], config: Path, *options: str) -> None:
        systemd = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        systemd.bind(str(self.folder / "notify"))
        systemd.settimeout(60)
        port = str(self.enterContext(reserve_port()).getsockname()[1])
        self.assertEqual(command[1], "/etc/spillway/spillway.conf")
        with subprocess.Popen([command[0], config, *command[2:], "--dir", self.folder,
                               "--port", port, *options], stdout=subprocess.DEVNULL,
                              env={**os.environ, "NOTIFY_SOCKET": systemd.getsockname()}) as server:
            try:
                while b"READY=1" not in systemd.recv(256):
                    pass
            finally:
                server.terminate()
        self.assertEqual(server.returncode, 0)

    def start_command(self, prefix: Path) -> list[str]:
        unit = (prefix / "lib/systemd/system/spillway.service").read_text()
        [command] = re.findall(r"^ExecStart=(.*)", unit, re.MULTILINE)
        return str(command).split()

    def test_package_holds_a_service_that_starts_and_no_data(self) -> None:
        output_of("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("spillway_*.deb")
        root = self.folder / "root"
        output_of("dpkg-deb", "--raw-extract", package, root)
        self.assertEqual(sorted(os.listdir(root)), ["DEBIAN", "etc", "usr"])
        self.assertEqual(sorted(os.listdir(root / "usr/bin")), PROGRAMS)
        self.assertIn("librocksdb", output_of("dpkg-deb", "--field", package, "Depends"))
        [config] = (root / "DEBIAN/conffiles").read_text().split()
        program, *arguments = self.start_command(root / "usr")
        self.expect_service_runs([f"{root}{program}", *arguments], Path(f"{root}{config}"))

    def test_install_stays_in_its_prefix_and_the_examples_of_its_config_load(self) -> None:
        prefix = self.folder / "prefix"
        log = output_of("cmake", "--install", BIN.parent, "--prefix", prefix)
        self.assertNotIn(": /etc/", log)
        self.assertEqual(sorted(os.listdir(prefix / "bin")), PROGRAMS)
        commented = (prefix / "share/spillway/spillway.conf").read_bytes()
        config = re.sub(rb"(?m)^#(?=\w)", b"", commented)
        self.expect_service_runs(self.start_command(prefix), self.write("examples.conf", config),
                                 "--replicaof", "no one", "--unixsocket", "", "--metrics-port", "0")
