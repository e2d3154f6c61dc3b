/* A subcommand is one file that defines one Command, and one row in commands.c. */
#pragma once

#include <glib.h>

#include "base/error.h"
#include "base/json.h"

/* When several apply, STATUS_USAGE outranks STATUS_DIFFERS, which outranks STATUS_INCONCLUSIVE. */
enum {
    STATUS_OK = 0,
    STATUS_DIFFERS = 1,      /* an expectation failed, or behaviour differs */
    STATUS_USAGE = 2,        /* bad usage or input */
    STATUS_INCONCLUSIVE = 3, /* inconclusive, or could not run */
};

#define COMMAND_ANY_NUMBER G_MAXINT

typedef struct {
    const char *name;
    const char *arguments;   /* as the usage line shows them: "TRACE [--json]" */
    const char *summary;     /* for the list of commands: lower case, at most 64 columns */
    const char *description; /* for --help: lines of at most 80 columns, no final newline */
    const char *example;     /* a command line that works as it stands */
    /* Text options are G_OPTION_ARG_FILENAME(_ARRAY), which leaves their bytes alone. May be NULL.
     */
    const GOptionEntry *options;
    int min_args;
    int max_args;
    gboolean may_run_command; /* any number of words more may follow "--" */
    /* `args` is NULL-terminated, without options or the first "--". Returns the exit status. If it
     * sets `error`, that is printed, and its code decides the status instead. */
    int (*run)(char **args, GError **error);
} Command;

/* Ends with NULL. */
extern const Command *const commands[];

/* Parses `argv`, whose first word is the command's name, and runs the command or prints its help.
 */
int command_main(const Command *command, char **argv, GError **error);

/* The position of a flag's value among its `choices`, or -1 with `error` set. */
int command_choose(const char *flag, const char *word, const char *const *choices, GError **error);

/* Prints "gatepost: " and terminal-safe text to stderr. */
void command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, for a library's callback. */
void command_tell(const char *message);

/* Prints `value` on a line of stdout, with nothing in it that a CI server would obey. */
void command_print_json(const cJSON *value);

/* Whether to colour what goes to `fd`. */
gboolean command_wants_colour(int fd);
