/* Records a protocol that a command speaks on its standard input and output (docs/taps.md). */
#pragma once

#include <glib.h>

typedef enum {
    TAP_MCP,
    TAP_ACP,
} TapProtocol;

/* Indexed by TapProtocol; ends with NULL. */
extern const char *const tap_protocol_names[];

typedef struct {
    TapProtocol protocol;
    char **command;
    const char *path; /* NULL to join the recording at GATEPOST_URL, or else use the store */
    void (*tell)(const char *message); /* for the user */
} TapOptions;

/* Returns the command's exit status, or -1 if it could not be started. */
int tap_run(const TapOptions *options, GError **error);
