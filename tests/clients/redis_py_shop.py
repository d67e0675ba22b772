"""A shop on redis-py: buyers race for stock, and a consumer group ships their orders."""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import redis

BUYERS = 4
STOCK = 60

# The stubs leave much of the client without types.
shop: Any = redis.Redis("127.0.0.1", int(sys.argv[1]), decode_responses=True, client_name="shop")


def buy_until_sold_out(buyer: int) -> int:
    def buy(pipe: Any) -> None:
        if int(pipe.hget("stock", "bolts")) > 0:
            pipe.multi()
            pipe.hincrby("stock", "bolts", -1)
            pipe.zincrby("buyers", 1, buyer)
            pipe.xadd("orders", {"buyer": buyer})

    bought = 0
    while shop.transaction(buy, "stock"):
        bought += 1
    return bought


def ship(consumer: str) -> None:
    while orders := shop.xreadgroup("shipping", consumer, {"orders": ">"}, count=5, block=50):
        for order, _ in orders[0][1]:
            with shop.lock("ledger-lock", timeout=60, sleep=0.005):
                shop.set("shipped", int(shop.get("shipped") or 0) + 1)
            shop.xack("orders", "shipping", order)


shop.hset("stock", "bolts", STOCK)
shop.xgroup_create("orders", "shipping", mkstream=True)
with ThreadPoolExecutor(BUYERS) as threads:
    bought = list(threads.map(buy_until_sold_out, range(BUYERS)))
    shop.execute_command("DEBUG", "SPILL")
    list(threads.map(ship, ["van", "truck"]))
assert sum(bought) == STOCK and shop.hget("stock", "bolts") == "0", bought
assert dict(shop.zscan_iter("buyers")) == {str(who): n for who, n in enumerate(bought) if n}
assert shop.get("shipped") == str(STOCK)
assert shop.xpending("orders", "shipping")["pending"] == 0

shop.config_set("notify-keyspace-events", "Ex")
events = shop.pubsub()
events.psubscribe("__keyevent@0__:*")
assert events.get_message(timeout=60)["type"] == "psubscribe"
shop.set("basket", "bolts", px=300)
shop.execute_command("DEBUG", "SPILL")
assert events.get_message(timeout=60)["data"] == "basket"

assert shop.bf().create("seen", 0.001, 1000) and shop.bf().madd("seen", "a", "b") == [1, 1]
shop.execute_command("DEBUG", "SPILL")
assert shop.bf().mexists("seen", "a", "z") == [1, 0] and shop.bf().info("seen").insertedNum == 2

# Replies that the client takes apart.
assert shop.info()["db0"]["keys"] == len(set(shop.scan_iter())) == 5
assert {client["name"] for client in shop.client_list()} >= {"shop"}
assert shop.xinfo_stream("orders")["length"] == STOCK
assert shop.memory_stats()["total.allocated"] > 0
assert shop.acl_getuser("default")["enabled"]
assert shop.command()["get"]["arity"] == 2
