/* What the commands that run scenarios share. */
#pragma once

#include "cli/command.h"
#include "evals/batch.h"
#include "report/table.h"

#define RUNNING_MAX_JOBS 1024
#define RUNNING_MAX_REPEAT 1000

/* Set by RUNNING_OPTIONS. */
typedef struct {
    char *version;
    char *out;
    char *jobs;
    gboolean json;
    gboolean all; /* set by ALL_OPTION */
} RunningOptions;

extern RunningOptions running;

/* clang-format off */
#define VERSION_OPTION                                                                             \
    {"harness-version", 0, 0, G_OPTION_ARG_FILENAME, &running.version,                             \
     "use this release in place of the target's own", "V"}
#define JOBS_OPTION                                                                                \
    {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &running.jobs,                                         \
     "run N at once (default: two for each core)", "N"}
#define JSON_OPTION {"json", 0, 0, G_OPTION_ARG_NONE, &running.json, "print JSON", NULL}
#define RUNNING_OPTIONS                                                                            \
    VERSION_OPTION,                                                                                \
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &running.out,                                           \
     "keep the traces and results in DIR", "DIR"},                                                 \
    JOBS_OPTION,                                                                                   \
    JSON_OPTION
#define ALL_OPTION                                                                                 \
    {"all", 0, 0, G_OPTION_ARG_NONE, &running.all, "list every step of a finding", NULL}
/* clang-format on */

/* Reads the value of `flag`, from 1 to `max`, into `count`. NULL `text` leaves `count` alone. */
gboolean running_read_count(const char *flag, const char *text, guint max, guint *count,
                            GError **error);

/* A scheduler of --jobs that shows its progress on stderr. */
Scheduler *running_scheduler(GError **error);
/* The same for a batcher. `live` is as for batcher_new. */
Batcher *running_batcher(gboolean shows_progress, const LiveSpec *live, GError **error);
/* The targets that are named, or else `mine`. Each has a harness. */
GPtrArray *running_gated_targets(char **names, GError **error);
/* Says what the target's copy of the user's policy lacks. */
void running_warn_of_copy(const Target *target);
/* scheduler_install, after that warning. */
gboolean running_install(Scheduler *scheduler, Target *target, GError **error);
/* Makes the folder of --out, or a new one in the store. */
char *running_folder(const char *label, GError **error);
/* folder_begin, with a note if an earlier run is replaced. */
gboolean running_begin(Results *results, GError **error);

/* Reads the second of two targets, which may be just another version of the first. */
Target *running_second_target(const char *first, const char *second, GError **error);

/* selection_load, for one target. */
GPtrArray *running_scenarios(char **words, const Target *target, GError **error);

Page running_page(void);
/* Both print to stdout, and take what they are given. */
void running_print_page(Page *page);
void running_print_json(cJSON *value);
void running_say_where(const char *folder);

int running_exit_status(ResultStatus status);
