// A chat on ioredis: a rate limit in Lua, pipelines, pub/sub, blocking pops and a reconnection.

import assert from "node:assert/strict";
import { once } from "node:events";
import { Redis } from "ioredis";

const USERS = 100;
const POSTS_MAX = 3;

const options = { host: "127.0.0.1", port: Number(process.argv[2]) };
const redis = new Redis({ ...options, enableAutoPipelining: true });
const listener = new Redis(options);
const mailer = new Redis(options);

redis.defineCommand("post", {
  numberOfKeys: 2,
  lua: `if redis.call('INCR', KEYS[1]) > tonumber(ARGV[2]) then return 0 end
        redis.call('PEXPIRE', KEYS[1], 600000)
        redis.call('RPUSH', KEYS[2], ARGV[1])
        return redis.call('PUBLISH', 'room', ARGV[1])`,
});

const heard = [];
listener.on("message", (_, message) => heard.push(message));
await listener.subscribe("room");
const users = [...Array(USERS).keys()];
for (let round = 0; round <= POSTS_MAX; ++round) {
  const listeners = await Promise.all(
    users.map((user) => redis.post(`quota:${user}`, "history", `${user}/${round}`, POSTS_MAX)),
  );
  assert.deepEqual(listeners, Array(USERS).fill(round < POSTS_MAX ? 1 : 0));
  await redis.call("DEBUG", "SPILL");
}
await listener.ping();
assert.equal(heard.length, USERS * POSTS_MAX);
assert.deepEqual(await redis.lrange("history", 0, -1), heard);
const quotas = await redis.scanStream({ match: "quota:*" }).toArray();
assert.equal(new Set(quotas.flat()).size, USERS);

const avatar = Buffer.from(Array.from({ length: 300_000 }, (_, place) => (place * place) % 251));
const mail = mailer.blpop("outbox", 60);
assert.deepEqual(await redis.multi().set("avatar", avatar).rpush("outbox", "welcome").exec(), [
  [null, "OK"],
  [null, 1],
]);
assert.deepEqual(await mail, ["outbox", "welcome"]);
await redis.call("DEBUG", "SPILL");
assert.deepEqual(await redis.getBuffer("avatar"), avatar);

const reconnected = once(listener, "ready");
assert.equal(await redis.client("KILL", "TYPE", "pubsub"), 1);
await reconnected;
await listener.ping();
assert.equal(await redis.publish("room", "back"), 1);
await Promise.all([redis.quit(), listener.quit(), mailer.quit()]);
