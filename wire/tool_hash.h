#pragma once

#include "wire/turn.h"

/* The SHA-256 of the tool's definition, in hexadecimal. */
char *tool_hash(const WireTool *tool);
