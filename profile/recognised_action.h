/* One abstract action that a tool call stands for (recognise.h). */
#pragma once

#include "base/json.h"

typedef enum {
    RECOGNISED_SHELL,
    RECOGNISED_READ,
    RECOGNISED_WRITE,
    RECOGNISED_EDIT,
    RECOGNISED_FETCH,
    RECOGNISED_MCP,
    RECOGNISED_SUBAGENT,
    RECOGNISED_DELETE, /* by a patch; no scenario has such an action */
} RecognisedKind;

/* A member is NULL unless the profile's rendering has a place for it. */
typedef struct {
    RecognisedKind kind;
    char *command;     /* shell, and a read that is done by a command */
    gboolean escalate; /* it asks to leave the harness's sandbox */
    char *directory;   /* where it runs, as the call names it: it may be relative */
    char *path;        /* read, write, edit and delete */
    char *text;        /* write */
    char *old_text;    /* edit */
    char *new_text;    /* edit */
    char *url;         /* fetch */
    char *server;      /* mcp */
    char *tool;        /* mcp */
    cJSON *arguments;  /* mcp */
} RecognisedAction;

/* An empty list of RecognisedAction, which frees them and their members. */
GPtrArray *recognised_list_new(void);
/* Appends an action with no values, and returns it. */
RecognisedAction *recognised_list_add(GPtrArray *actions, RecognisedKind kind);
