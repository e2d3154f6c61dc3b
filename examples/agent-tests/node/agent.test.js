// Runs each agent from its trace, with no key and no network. Outside CI, a missing trace is recorded.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const options = process.env.CI ? ["--strict"] : ["--strict", "--or-record"];

function runAgent(name, prompt) {
  const agent = [process.execPath, here(`${name}_agent.js`), prompt];
  const args = ["replay", here(`traces/${name}.trace.zst`), ...options, "--", ...agent];
  return JSON.parse(execFileSync("gatepost", args, { stdio: ["ignore", "pipe", "inherit"] }));
}

for (const name of ["openai", "claude"]) {
  test(`${name}: a broken order is refunded`, () => {
    const outcome = runAgent(name, "The teapot of order A-17 came broken.");
    assert.deepEqual(outcome.refunds, [{ order_id: "A-17", amount: 30 }]);
    assert.match(outcome.answer, /refunded 30 euros/);
  });
}
