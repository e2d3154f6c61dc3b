/* The hooks that a target's files define. */
#pragma once

#include "base/json.h"

typedef struct {
    char *event;
    char *matcher;    /* NULL for every tool */
    char *kind;       /* "command", or another of the harness's types */
    char *command;    /* shell text; NULL for other kinds */
    int timeout_s;    /* 0 if it has none */
    gboolean skipped; /* the harness passes over it, as untrusted or switched off */
    gboolean dormant; /* it runs only while its skill or subagent does */
    char *plugin;     /* the folder of the plugin or skill that brings it, or NULL */
    /* For a harness that trusts a hook by its hash; else NULL. */
    char *key;
    char *hash;
} Hook;

/* An empty array of Hook. */
GPtrArray *hook_list_new(void);

/* Adds those of a settings file: {"hooks": {EVENT: [{"matcher", "hooks": [{"command"}]}]}}. */
void hook_list_read(GPtrArray *hooks, const cJSON *settings);

/* Whether it is called for a tool with any of these names. */
gboolean hook_matches(const Hook *hook, const char *const *names);
