/* A profile's `tools`: what a request's list of tools does not say by itself. */
#pragma once

#include "base/arena.h"
#include "base/schema.h"
#include "wire/turn.h"

/* Any member may be NULL. */
typedef struct {
    const char *loader;   /* the tool that fetches the definitions of deferred ones */
    const char *deferred; /* a pattern whose group holds their names, one a line */
    const char *others;   /* a pattern for tools that can do none of the actions */
    const char *own;      /* a pattern for its own tools, whose names may look like a server's */
} ToolsSection;

extern const Schema tools_schema;
/* `json` may be NULL. */
ToolsSection tools_section_read(const cJSON *json);

/* The tools that the request names without defining them. They can be called like any other. NULL
 * unless it offers the loader. */
GStrv tools_section_list_deferred(const ToolsSection *section, const WireRequest *request);
