"""Random writes flow down a chain, while its links break and its servers are killed."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from harness.catalogue import comparison_for
from harness.contents import compare_contents

from .copies import expect_copies
from .node import Node
from .rig import Rig, scenario
from .workload import FAMILIES, Workload

STEPS = 250


def shake(rig: Rig, workload: Workload, primary: Node, *replicas: Node) -> None:
    fate = Random(rig.seed)
    chain = [primary, *replicas]
    workload.write(primary, 4 * STEPS)
    relays = [rig.attach(replica, source) for replica, source in zip(replicas, chain)]
    ours = [node for node in chain if node.program == rig.own]
    mishaps = [*(partial(relay.cut_after, fate.randrange(5000)) for relay in relays * 2),
               *(partial(node.restart, kill=True) for node in chain),
               *(partial(node.restart, kill=False) for node in ours),
               *(partial(node.do, "DEBUG", "SPILL") for node in ours)]
    fate.shuffle(mishaps)
    for mishap in mishaps:
        workload.write(primary, STEPS)
        with ThreadPoolExecutor() as pool:
            writing = pool.submit(workload.write, primary, STEPS)
            mishap()
            # The primary itself may have gone.
            if not isinstance(writing.exception(), OSError):
                writing.result()
        workload.write(primary, STEPS)
        workload.settle(primary)
        # Each time, since a full sync would mend a copy that had drifted.
        expect_copies(primary, *replicas)
    if rig.other == rig.own:
        for replica in replicas:
            compare_contents(replica, primary, comparison_for(FAMILIES, 2), FAMILIES, False)


@scenario()
def random_writes_from_the_peer(rig: Rig) -> None:
    shake(rig, Workload(rig.seed), rig.peer(), rig.spillway(), rig.peer())


@scenario("others")
def random_writes_to_the_peer(rig: Rig) -> None:
    censor = None if rig.other.current else rig.peer(appendonly="no")
    shake(rig, Workload(rig.seed, censor), rig.spillway(), rig.peer(), rig.spillway())
