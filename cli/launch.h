/* What `record` and `replay` share of running the user's command. */
#pragma once

#include "cli/command.h"
#include "recorder/record/record.h"

/* Set by LAUNCH_OPTIONS. */
typedef struct {
    char *harness;
    char *profile;
    char **mcp;
} LaunchOptions;

extern LaunchOptions launch;

/* clang-format off */
#define LAUNCH_OPTIONS                                                                             \
    {"mcp", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &launch.mcp,                                        \
     "record this MCP server too; may be repeated", "URL"},                                        \
    {"harness", 0, 0, G_OPTION_ARG_FILENAME, &launch.harness,                                      \
     "the harness that COMMAND starts, if its name does not say", "NAME"},                         \
    {"profile", 0, 0, G_OPTION_ARG_FILENAME, &launch.profile,                                      \
     "a profile of your own for it", "FILE"}
/* clang-format on */

/* Fills in `argv`, `profile`, `tell` and the servers of `spec` from the words after "--". The
 * caller frees the profile. */
gboolean launch_prepare(char **words, RecordSpec *spec, GError **error);

/* Sets the variables of an `env NAME=VALUE…` that launch_prepare took off the front of `words`.
 * They are set where they are seen, or they would undo the recorder's own. */
void launch_set_variables(char **words, const RecordSpec *spec);

/* A copy of `output`, or if that is NULL a new path in the store that names the command. */
char *launch_trace_path(const RecordSpec *spec, const char *output, GError **error);
