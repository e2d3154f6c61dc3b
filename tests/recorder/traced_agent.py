"""An agent on Pydantic AI that writes its spans as OTLP JSON: traced_agent.py FILE PROMPT..."""

import sys
from pathlib import Path

from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent, InstrumentationSettings, ModelRetry


def refund(amount: int) -> str:
    """Pays a customer back."""
    if amount > 100:
        raise ModelRetry("That is too much.")
    return f"Refunded {amount}."


def main():
    exporter = InMemorySpanExporter()
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    agent = Agent("openai-chat:gpt-5.5", tools=[refund], retries=3)
    history = []
    for prompt in sys.argv[2:]:
        history = agent.run_sync(prompt, message_history=history).all_messages()
    requests = [encode_spans([span]) for span in exporter.get_finished_spans()]
    Path(sys.argv[1]).write_text("".join(f"{MessageToJson(r, indent=None)}\n" for r in requests))


if __name__ == "__main__":
    main()
