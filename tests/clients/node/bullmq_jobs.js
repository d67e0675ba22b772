// BullMQ with several workers: priorities, delays, retries, flows, a scheduler and events.

import assert from "node:assert/strict";
import { once } from "node:events";
import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";
import { Redis } from "ioredis";

const JOBS = 150;
const WORKERS = 3;

const connection = { host: "127.0.0.1", port: Number(process.argv[2]) };
const redis = new Redis(connection);
const queue = new Queue("work", { connection });
const events = new QueueEvents("work", { connection, lastEventId: "0" });
const flows = new FlowProducer({ connection });

const squared = [];
const handlers = {
  async square(job) {
    squared.push(job.data.number);
    await job.updateProgress(50);
    return job.data.number ** 2;
  },
  leaf: (job) => job.data.number,
  sum: async (job) => Object.values(await job.getChildrenValues()).reduce((a, b) => a + b),
  waited: (job) => Date.now() - job.timestamp,
  flaky(job) {
    if (job.attemptsMade < job.data.failures) throw new Error("not yet");
    return job.attemptsMade;
  },
};
const leaf = (number) => ({ name: "leaf", queueName: "work", data: { number } });
const sum = (...children) => ({ name: "sum", queueName: "work", children });

// All is queued, and on disk, before there is a worker.
const numbers = [...Array(JOBS).keys()];
const squares = await queue.addBulk(
  numbers.map((number) => ({ name: "square", data: { number }, opts: { priority: number % 3 } })),
);
const retried = { attempts: 3, backoff: { type: "exponential", delay: 50 } };
const recovers = await queue.add("flaky", { failures: 2 }, retried);
const fails = await queue.add("flaky", { failures: 3 }, retried);
const deduplicated = { delay: 500, deduplication: { id: "once" } };
const delayed = await queue.add("waited", {}, deduplicated);
assert.equal((await queue.add("waited", {}, deduplicated)).id, delayed.id);
const tree = await flows.add(sum(sum(leaf(1), leaf(2)), sum(leaf(3), leaf(4)), leaf(5)));
await redis.call("DEBUG", "SPILL");

const workers = Array.from(
  { length: WORKERS },
  () => new Worker("work", async (job) => handlers[job.name](job), { connection, concurrency: 4 }),
);
for (const worker of workers) worker.on("error", assert.ifError);
const finished = (job) => job.waitUntilFinished(events, 60_000);
events.setMaxListeners(0);
queue.setMaxListeners(0);

assert.deepEqual(
  await Promise.all(squares.map(finished)),
  numbers.map((number) => number ** 2),
);
assert.deepEqual(
  squared.sort((a, b) => a - b),
  numbers,
);
assert.equal(await finished(recovers), 2);
await assert.rejects(finished(fails), /not yet/);
assert.ok((await finished(delayed)) >= deduplicated.delay);
assert.equal(await finished(tree.job), 15);
assert.equal((await queue.getWorkers()).length, WORKERS);
assert.deepEqual(await queue.getJobCounts("completed", "failed", "active", "delayed"), {
  completed: JOBS + 10,
  failed: 1,
  active: 0,
  delayed: 0,
});
await Promise.all(workers.map((worker) => worker.close()));

const ticker = new Worker("work", async () => {}, { connection, autorun: false });
await queue.upsertJobScheduler("tick", { every: 100 });
ticker.run();
for (let tick = 0; tick < 3; ++tick) await once(ticker, "completed");
await ticker.close();

await redis.call("DEBUG", "SPILL");
await queue.obliterate({ force: true });
assert.deepEqual(await redis.keys("bull:work:[0-9]*"), []);
await Promise.all([queue.close(), events.close(), flows.close(), redis.quit()]);
