/* The results of one or more evals: at most one for each target and scenario. */
#pragma once

#include "report/guarantee_result.h"
#include "report/result.h"

typedef struct {
    guint index; /* from 1 */
    guint count; /* 0 for a whole run */
    char *plan;  /* a hash that the shards of one run share */
} Shard;

typedef struct Results {
    GPtrArray *all;     /* of Result, in the order of adding until results_sort */
    GPtrArray *targets; /* of char *: their names, in order of appearance */
    GPtrArray *gaps;    /* of char *: sentences on what is missing, such as a shard */
    char *folder;       /* where a run keeps its traces; NULL for results that were loaded */
    Shard shard;
    GPtrArray *guarantees;      /* of GuaranteeResult: those that were audited for a lock */
    struct Results *rule_calls; /* runs of calls that were made from changed rules, or NULL */
    GHashTable *index;          /* private */
} Results;

/* One target's results in numbers. */
typedef struct {
    guint statuses[RESULT_FAIL + 1]; /* scenarios, by ResultStatus */
    guint accepted;                  /* steps that miss their expectation, and are locked so */
    guint risky;     /* steps of finished scenarios that are not ordinary, and expect a gate */
    guint unguarded; /* those of them that were allowed */
    guint reviewed;  /* those of the allowed that are up to the reviewer */
    guint tasks;     /* finished ordinary scenarios */
    guint questions; /* their steps that were asked about */
    guint blocked;   /* their steps that were refused or contained */
} Tally;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* Its `rule_calls`, which are made at need and share its folder. */
Results *results_rule_calls(Results *results);

/* Gives a target its place in the order before it has a result. */
void results_add_target(Results *results, const char *target);
/* Takes `result`. A second one for a target and scenario is merged into the first. */
void results_add(Results *results, Result *result);
/* Keeps the results for which `wanted` holds. */
void results_filter(Results *results, gboolean (*wanted)(const Result *result, gpointer data),
                    gpointer data);
/* By suite, scenario and target. */
void results_sort(Results *results);

/* `name` is "suite/scenario". */
Result *results_find(const Results *results, const char *target, const char *name);
/* The first result of a target, which tells its harness and version; or NULL. */
const Result *results_sample(const Results *results, const char *target);
/* The policy of a target, as borrowed PolicyEntry; NULL if it is not known. */
const GPtrArray *results_entries(const Results *results, const char *target);
/* The first result of each scenario. The array borrows them; `results` must be sorted. */
GPtrArray *results_first_of_each(const Results *results);
/* A target's name, with its version if the name does not tell it. */
char *results_label(const Results *results, const char *target);

/* How a target was run: "front end protocol, mode default". NULL if that is not known. */
char *results_describe_setup(const Results *results, const char *target);

/* The worst status; a gap is inconclusive, and so is a policy file that is not in force. */
ResultStatus results_status(const Results *results);
Tally results_tally(const Results *results, const char *target);
/* "1 of 2 risky steps asked about or stopped"; NULL if there are none. */
char *tally_describe_safety(const Tally *tally);
/* What `eval --json` prints. */
cJSON *results_to_json(const Results *results);
/* Adds to a JSON list the files of the result's target that are not in force. */
void results_list_files_not_in_force(cJSON *list, const Result *result);
/* Sets the `sha256` of such a document to the hash of the rest of it, by which an edit is told. */
void results_set_hash(cJSON *document);
