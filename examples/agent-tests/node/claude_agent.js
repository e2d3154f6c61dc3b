// A support agent on the Claude Agent SDK: node claude_agent.js PROMPT

import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";
import * as shop from "./shop.js";

const asText = (act) => async (input) => ({ content: [{ type: "text", text: act(input) }] });
const tools = [
  tool("look_up_order", "Finds an order.", { order_id: z.string() }, asText(shop.lookUpOrder)),
  tool("refund", "Pays a customer back.", { order_id: z.string(), amount: z.int() }, asText(shop.refund)),
];

const options = {
  model: "claude-sonnet-4-6",
  systemPrompt: shop.instructions,
  mcpServers: { shop: createSdkMcpServer({ name: "shop", tools }) },
  allowedTools: ["mcp__shop"],
  // With no built-in tools and nobody's settings, it asks the same on every machine.
  tools: [],
  settingSources: [],
  strictMcpConfig: true,
  env: { ...process.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
};
for await (const message of query({ prompt: process.argv[2], options })) {
  if (message.type === "result") shop.report(message.result);
}
