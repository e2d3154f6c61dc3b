"""gatepost record -- python openai_agents_sdk.py PROMPT"""

import json
import sys

import shop
from agents import Agent, Runner, function_tool, set_tracing_disabled
from agents.tool_context import ToolContext


@function_tool
def remember(context: ToolContext, note: str) -> str:
    """Keeps a note about a customer."""
    return shop.remember(context.tool_call_id, note)


@function_tool(needs_approval=True)
def refund(amount: int) -> str:
    """Pays a customer back."""
    return "Refunded."


set_tracing_disabled(True)
agent = Agent(name="Support", tools=[remember, refund])
result = Runner.run_sync(agent, sys.argv[1])
while result.interruptions:
    state = result.to_state()
    for call in result.interruptions:
        amount = json.loads(call.arguments)["amount"]
        if shop.within_limit(call.call_id, amount) and shop.ask(call.call_id, amount):
            state.approve(call)
        else:
            state.reject(call)
    result = Runner.run_sync(agent, state)
print(result.final_output)
