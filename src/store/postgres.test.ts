import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { connectionPool } from "./postgres.js";

test("a server that has no TLS is asked for it once, as that is no outage to wait out", async () => {
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.on("error", () => {}).once("data", () => socket.write("N"));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `postgres://me@127.0.0.1:${server.address().port}/db?sslmode=require`;
  await expect(connectionPool(url)).rejects.toThrow(/does not support SSL/);
  expect(connections).toBe(1);
});
