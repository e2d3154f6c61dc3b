/* The shim is a small program, built into Gatepost, that stands on both sides of bubblewrap.
 *
 *   shim layer (LOWER UPPER SCRATCH)... -- PROGRAM ARG...
 *                                             outside: shows what LOWER holds in UPPER too. SCRATCH
 *                                             is a template for mkdtemp, on UPPER's file system
 *   shim drop BWRAP ARG...                    outside, for root: becomes an unprivileged user first
 *   shim init OPTIONS FOLDER PROGRAM ARG...   inside, as process 1: runs the program in the folder
 *
 * Once the program runs, `init` sends one byte on the control socket, and with it the listeners and
 * then the terminal, if OPTIONS asks for them. Any failure is a line on stderr and no such byte.
 * When either side closes the socket, the sandbox is over. */
#pragma once

#define SHIM_CONTROL_FD 3
#define SHIM_PROGRAM_FD 4
#define SHIM_PATH "/proc/self/fd/4"

/* Letters of OPTIONS. */
#define SHIM_LISTEN 'l'
#define SHIM_TERMINAL 't'
#define SHIM_LOOKUPS 'k'

/* With SHIM_LOOKUPS, this file gets a record for each path that is tested or executed: the id of
 * the process, one of these letters, the path and a zero byte. */
#define SHIM_LOOKUPS_FILE "/tmp/.gatepost-lookups"
#define SHIM_LOOKUP_FOUND '+'
#define SHIM_LOOKUP_NO_FILE 'f'
#define SHIM_LOOKUP_NO_PROGRAM 'x'

#define SHIM_TERMINAL_ROWS 40
#define SHIM_TERMINAL_COLUMNS 120

#define SHIM_FIRST_PORT 8400
#define SHIM_PORT_COUNT 3
#define SHIM_MAX_FDS (SHIM_PORT_COUNT + 1)

/* The shim itself has failed, and has said why on stderr. */
#define SHIM_STATUS_FAILED 125

/* A sandbox that passes a limit is killed, after a line on stderr that starts with these words. */
#define SHIM_STATUS_KILLED 137
#define SHIM_LIMIT_WORDS "gatepost: the sandbox "

/* The user and group that stand in for root: nobody. */
#define SHIM_NOBODY_ID 65534

/* Each takes the words after its name, and returns the exit status. */
int shim_layer(char **args);
int shim_drop(char **args);
int shim_init(char **args);

/* Starts `argv` below a process that writes SHIM_LOOKUPS_FILE, and that ends as the program does.
 * Returns the id of that process. */
int shim_start_with_lookups(char **argv);
