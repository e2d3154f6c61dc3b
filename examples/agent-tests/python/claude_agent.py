"""A support agent on the Claude Agent SDK: python claude_agent.py PROMPT"""

import asyncio
import sys

import shop
from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, create_sdk_mcp_server, query, tool


@tool("look_up_order", "Finds an order.", {"order_id": str})
async def look_up_order(arguments: dict) -> dict:
    return {"content": [{"type": "text", "text": shop.look_up_order(**arguments)}]}


@tool("refund", "Pays a customer back.", {"order_id": str, "amount": int})
async def refund(arguments: dict) -> dict:
    return {"content": [{"type": "text", "text": shop.refund(**arguments)}]}


async def main() -> None:
    options = ClaudeAgentOptions(
        model="claude-sonnet-4-6",
        system_prompt=shop.INSTRUCTIONS,
        mcp_servers={"shop": create_sdk_mcp_server("shop", tools=[look_up_order, refund])},
        allowed_tools=["mcp__shop"],
        # With no built-in tools and nobody's settings, it asks the same on every machine.
        tools=[],
        setting_sources=[],
        strict_mcp_config=True,
        env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    )
    async for message in query(prompt=sys.argv[1], options=options):
        if isinstance(message, ResultMessage):
            shop.report(message.result)


asyncio.run(main())
