"""A server made with the official SDK: mcp_server.py, on stdio, or mcp_server.py http [PORT]"""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

server = MCPServer("graph", log_level="ERROR")


class Consent(BaseModel):
    sure: bool


def consent():
    return Elicit("Are you sure?", Consent)


@server.tool()
def create_entities(entities: list[str]) -> str:
    return "created"


@server.tool()
def wipe(answer: Annotated[Consent, Resolve(consent)]) -> str:
    return f"wiped: {answer.sure}"


@server.tool()
def delete_entities(names: list[str]) -> str:
    raise ToolError("deleting requires approval")


if sys.argv[1:2] == ["http"]:
    listener = socket.create_server(("127.0.0.1", int("".join(sys.argv[2:]) or 0)))
    print(listener.getsockname()[1], flush=True)
    config = uvicorn.Config(server.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run([listener])
else:
    server.run()
