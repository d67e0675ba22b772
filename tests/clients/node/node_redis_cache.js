// Profiles on node-redis over RESP3: its client-side cache, WATCH, iterators and the Bloom types.

import assert from "node:assert/strict";
import { createClient, WatchError } from "redis";

const PROFILES = 200;

const options = { socket: { host: "127.0.0.1", port: Number(process.argv[2]) }, RESP: 3 };
const writer = await createClient(options).connect();
const reader = await createClient({ ...options, clientSideCache: { ttl: 0 } }).connect();
const spill = () => writer.sendCommand(["DEBUG", "SPILL"]);

const keys = Array.from({ length: PROFILES }, (_, number) => `profile:${number}`);
const plans = () => Promise.all(keys.map((key) => reader.hGet(key, "plan")));
await Promise.all(keys.map((key) => writer.hSet(key, { plan: "free", token: key })));
await spill();
assert.deepEqual(await plans(), Array(PROFILES).fill("free"));

// A spill changes nothing, so the cache stays. A write to a key on disk must end it.
await spill();
await reader.ping();
await plans();
assert.equal(reader.clientSideCache.stats().hitCount, PROFILES);
await Promise.all(keys.map((key) => writer.hSet(key, "plan", "paid")));
await reader.ping();
assert.deepEqual(await plans(), Array(PROFILES).fill("paid"));

await reader.watch(keys[0]);
await spill();
assert.deepEqual(await reader.multi().hIncrBy(keys[0], "visits", 1).exec(), [1]);
await reader.watch(keys[0]);
await spill();
assert.deepEqual(await writer.hExpire(keys[0], "token", 1000), [1]);
await assert.rejects(reader.multi().hIncrBy(keys[0], "visits", 1).exec(), WatchError);

const scanned = new Set();
for await (const batch of writer.scanIterator({ TYPE: "hash" })) {
  for (const key of batch) scanned.add(key);
}
assert.deepEqual(scanned, new Set(keys));

await writer.bf.mAdd("seen", keys);
await writer.cf.add("active", keys[0]);
await writer.cms.initByDim("visits", 1000, 5);
await writer.cms.incrBy("visits", { item: keys[0], incrementBy: 7 });
await writer.topK.reserve("popular", 1);
await writer.topK.add("popular", [keys[1], keys[1], keys[2]]);
await spill();
assert.deepEqual(await writer.bf.mExists("seen", keys), Array(PROFILES).fill(true));
assert.equal(await writer.cf.del("active", keys[0]), true);
assert.deepEqual(await writer.cms.query("visits", keys[0]), [7]);
assert.deepEqual(await writer.topK.list("popular"), [keys[1]]);
assert.equal((await writer.topK.info("popular")).k, 1);
assert.equal((await writer.clientInfo()).resp, 3);
await Promise.all([writer.close(), reader.close()]);
