"""A client on MCP's official SDK: mcp_agent.py MODE. Its variables change what it does."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import Client, types


async def answer(context, params):
    return types.ElicitResult(action="accept", content={"sure": "UNSURE" not in os.environ})


async def main():
    url = f"http://127.0.0.1:{Path('port').read_text().strip()}/mcp"
    async with Client(url, mode=sys.argv[1], elicitation_callback=answer) as client:
        for _ in range(int(os.environ.get("LISTINGS", 1))):
            await client.list_tools()
        for name in os.environ.get("NAMES", "Ann").split():
            print((await client.call_tool("create_entities", {"entities": [name]})).content[0].text)
        print((await client.call_tool("wipe")).content[0].text)


asyncio.run(main())
