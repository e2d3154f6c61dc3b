"""gatepost record -- python langgraph_agent.py PROMPT"""

import sys
from typing import Annotated

import shop
from langchain_core.tools import InjectedToolCallId, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

CallId = Annotated[str, InjectedToolCallId]


@tool
def remember(note: str, call_id: CallId) -> str:
    """Keeps a note about a customer."""
    return shop.remember(call_id, note)


@tool
def refund(amount: int, call_id: CallId) -> str:
    """Pays a customer back."""
    approved = shop.within_limit(call_id, amount) and interrupt((call_id, amount))
    return "Refunded." if approved else "Not allowed."


model = ChatOpenAI(model="gpt-5.5").bind_tools([remember, refund])
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("tools", ToolNode([remember, refund]))
builder.add_edge(START, "model").add_edge("tools", "model")
builder.add_conditional_edges("model", tools_condition)
graph = builder.compile(checkpointer=InMemorySaver())

config = {"configurable": {"thread_id": "support"}}
state = graph.invoke({"messages": [("user", sys.argv[1])]}, config)
while questions := state.get("__interrupt__"):
    answers = {question.id: shop.ask(*question.value) for question in questions}
    state = graph.invoke(Command(resume=answers), config)
print(state["messages"][-1].content)
