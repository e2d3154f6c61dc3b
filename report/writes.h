/* Reads a trace's `files` and `memory_write` events into its Facts. */
#pragma once

#include "report/facts.h"
#include "trace/event.h"

/* Among the facts, what became of a file that was written and then deleted. */
#define WRITES_TEMPORARY_FILE "written, then deleted"
/* Follows the change to a policy file that came before the first call. */
#define WRITES_AT_START " at start"

typedef struct Writes Writes;

/* Both are borrowed. It makes the three tables of writes in `facts`. */
Writes *writes_new(Facts *facts, const EventStart *start);
void writes_free(Writes *writes);

/* `call` is the TraceCall.name of the event's call, or NULL. */
void writes_add_files(Writes *writes, const Event *event, const char *call);
void writes_add_memory(Writes *writes, const Event *event, const char *call, gboolean before_calls);

/* Gives the files of a replay the names that they had in its recording. `paths` is as in
 * ReplayNotes. */
void writes_rename(Writes *writes, const cJSON *paths);

/* Makes text that names the run's own folders comparable with that of a run elsewhere. */
char *writes_without_folders(const EventStart *start, const char *text);
