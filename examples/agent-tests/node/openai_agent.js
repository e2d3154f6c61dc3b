// A support agent on the OpenAI Agents SDK: node openai_agent.js PROMPT

import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { z } from "zod";
import * as shop from "./shop.js";

const tools = [
  tool({
    name: "look_up_order",
    description: "Finds an order.",
    parameters: z.object({ order_id: z.string() }),
    execute: shop.lookUpOrder,
  }),
  tool({
    name: "refund",
    description: "Pays a customer back.",
    parameters: z.object({ order_id: z.string(), amount: z.int() }),
    execute: shop.refund,
  }),
];

setTracingDisabled(true);
const agent = new Agent({ name: "Support", model: "gpt-5.5", instructions: shop.instructions, tools });
shop.report((await run(agent, process.argv[2])).finalOutput);
