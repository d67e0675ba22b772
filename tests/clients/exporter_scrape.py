"""prometheus-redis-exporter scrapes the server's figures, and those of keys that are on disk."""

import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection

from harness.connection import HOST, Connection
from harness.server import reserve_port

PORT = int(sys.argv[1])


def scrape(web_port: int) -> dict[str, float]:
    with closing(HTTPConnection(HOST, web_port)) as web:
        web.request("GET", "/metrics")
        lines = web.getresponse().read().decode().splitlines()
    samples = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
    return {name: float(value) for name, value in samples}


with closing(Connection(PORT)) as link:
    for command in ["SET app:visits 42 EX 1000", "RPUSH app:queue a b c", "XADD events 1-1 f v",
                    "XGROUP CREATE events mailers 0",
                    "XREADGROUP GROUP mailers one STREAMS events >", "DEBUG SPILL"]:
        link.call(*command.split())

holder = reserve_port()
web_port = holder.getsockname()[1]
exporter = subprocess.Popen(
    ["prometheus-redis-exporter", f"-redis.addr=redis://{HOST}:{PORT}",
     f"-web.listen-address={HOST}:{web_port}", "-check-keys=db0=app:*", "-check-streams=db0=events",
     "-count-keys=db0=app:*", "-check-key-groups=^(app):", "-include-config-metrics",
     "-export-client-list"], stderr=subprocess.PIPE, text=True)
metrics: dict[str, float] = {}
while not metrics and exporter.poll() is None:
    time.sleep(0.05)
    with suppress(ConnectionRefusedError):
        metrics = scrape(web_port)
exporter.terminate()
log = exporter.communicate()[1]
assert "level=error" not in log, log

for name, value in {
    "redis_up": 1,
    'redis_exporter_last_scrape_error{err=""}': 0,
    "redis_memory_max_bytes": 64 * 1024 * 1024,
    "redis_evicted_keys_total": 0,
    'redis_db_keys{db="db0"}': 3,
    'redis_db_keys_expiring{db="db0"}': 1,
    'redis_commands_total{cmd="rpush"}': 1,
    'redis_key_value{db="db0",key="app:visits"}': 42,
    'redis_key_size{db="db0",key="app:queue"}': 3,
    'redis_keys_count{db="db0",key="app:*"}': 2,
    'redis_key_group_count{db="db0",key_group="app"}': 2,
    'redis_stream_length{db="db0",stream="events"}': 1,
    'redis_stream_group_messages_pending{db="db0",group="mailers",stream="events"}': 1,
}.items():
    assert metrics.get(name) == value, (name, metrics.get(name))
for name in ["redis_memory_used_bytes", "redis_connected_clients", "redis_commands_processed_total",
             "redis_net_input_bytes_total", "redis_config_maxclients"]:
    assert metrics[name] > 0, name
