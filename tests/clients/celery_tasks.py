"""Celery with the server as broker and result store: chains, a chord, delays and retries."""

import subprocess
import sys
from importlib import import_module
from typing import Any

PATIENCE_SECONDS = 60
TASKS = 50

# It has no type stubs.
celery = import_module("celery")
url = f"redis://127.0.0.1:{sys.argv[1]}/0"
app = celery.Celery("tasks", broker=url, backend=url)


def _add(left: int, right: int) -> int:
    return left + right


def _total(numbers: list[int]) -> int:
    return sum(numbers)


def _succeed_at_third_try(task: Any) -> int:
    if task.request.retries < 2:
        raise task.retry(countdown=0.1)
    return int(task.request.retries)


add = app.task(_add, name="add")
total = app.task(_total, name="total")
flaky = app.task(_succeed_at_third_try, name="flaky", bind=True, acks_late=True)


def main() -> None:
    # All is queued, and on disk, before there is a worker.
    expected = [
        (celery.chord(add.s(n, n) for n in range(TASKS))(total.s()), TASKS * (TASKS - 1)),
        ((add.s(1, 2) | add.s(3) | add.s(4)).delay(), 10),
        (add.apply_async((20, 22), countdown=1), 42),
        (flaky.delay(), 2),
    ]
    doomed = add.delay(1, "one")
    app.backend.client.execute_command("DEBUG", "SPILL")
    worker = subprocess.Popen([sys.executable, __file__, sys.argv[1], "worker"])
    for result, value in expected:
        assert result.get(timeout=PATIENCE_SECONDS) == value, value
    assert isinstance(doomed.get(timeout=PATIENCE_SECONDS, propagate=False), TypeError)
    assert len(app.control.ping(timeout=PATIENCE_SECONDS, limit=1)) == 1
    assert app.backend.client.llen("celery") == 0
    worker.terminate()
    assert worker.wait() == 0


if sys.argv[2:] == ["worker"]:
    app.worker_main(["--quiet", "worker", "--concurrency=3", "--loglevel=CRITICAL",
                     "--without-mingle"])
else:
    main()
