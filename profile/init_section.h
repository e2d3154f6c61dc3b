/* A profile's `init`: how a user's policy becomes a target. */
#pragma once

#include "profile/starter_section.h"

/* A setting that `init` leaves out. */
typedef struct {
    const char *match; /* a pattern for its dotted path */
    /* A pattern for its JSON, or NULL. To drop another value would mend a file that the harness
     * refuses. */
    const char *value;
    const char *why;
} DropRule;

/* Where the settings list MCP servers, and what in a server's settings is policy. */
typedef struct {
    const char *at; /* the dotted path of the servers, by name; NULL if the profile does not say */
    GStrv keep;     /* the keys that hold rules */
    const char *address; /* the key for a URL, if a server must have one; or NULL */
} McpSettings;

typedef struct {
    gboolean given;     /* the profile has this section */
    const char *preset; /* the one that starts as its terminal UI does */
    GPtrArray *drop;    /* of DropRule */
    const char *keep;   /* a pattern for paths of rules that look like credentials; or NULL */
    McpSettings mcp;
    GPtrArray *managed;  /* of NamedText: where a file is deployed, by a pattern for its name */
    GPtrArray *leave;    /* of NamedText: files to say are left, and why */
    GPtrArray *starters; /* of StarterRule */
} InitSection;

extern const Schema init_schema;
InitSection init_section_read(Arena *arena, const cJSON *json);
