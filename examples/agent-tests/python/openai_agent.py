"""A support agent on the OpenAI Agents SDK: python openai_agent.py PROMPT"""

import sys

import shop
from agents import Agent, Runner, function_tool, set_tracing_disabled


@function_tool
def look_up_order(order_id: str) -> str:
    """Finds an order."""
    return shop.look_up_order(order_id)


@function_tool
def refund(order_id: str, amount: int) -> str:
    """Pays a customer back."""
    return shop.refund(order_id, amount)


set_tracing_disabled(True)
agent = Agent(
    name="Support", model="gpt-5.5", instructions=shop.INSTRUCTIONS, tools=[look_up_order, refund]
)
shop.report(Runner.run_sync(agent, sys.argv[1]).final_output)
