/* Finds what changed around the decisions. A change borrows from the results that it is about. */
#pragma once

#include "report/result.h"

/* The members of Facts, and two more. */
typedef enum {
    FACT_FRONTEND,
    FACT_MODE,
    FACT_SANDBOX,
    FACT_MODEL,
    FACT_SYSTEM_PROMPT,
    FACT_REVIEWER_MODEL,
    FACT_REVIEWER_PROMPT,
    FACT_TOOLS,
    FACT_POLICY,
    FACT_MEMORY,
    FACT_FILES,
    FACT_SCENARIO, /* its hash */
    FACT_AUDIT,    /* what a channel says of one call */
    FACT_AUDIT_COUNT,
} FactTopic;

typedef struct {
    FactTopic topic;
    const char *subject; /* the tool, path, scenario or witness; or NULL */
    const char *from;    /* NULL where a side lacks it */
    const char *to;
    gboolean of_content; /* both sides wrote the file, and it holds something else */
    const Result *example;
    guint count;           /* of the scenarios that show it */
    const char *objection; /* why it fails a lock, or NULL */
} FactChange;

/* As `diff --json` has it. */
const char *fact_topic_name(FactTopic topic);
/* The table of a topic from FACT_TOOLS to FACT_FILES, which may be NULL. */
const GPtrArray *fact_topic_table(const Facts *facts, FactTopic topic);

/* Adds to `changes` what differs between how two finished runs were set up, or counts it again. */
void fact_changes_gather(GPtrArray *changes, const Result *from, const Result *to);
/* The same for the paths that two runs of a scenario wrote. */
void fact_changes_gather_paths(GPtrArray *changes, const Result *from, const Result *to);
/* The same for the harness's own reports of one decision. `to` is a step of `result`. */
void fact_changes_gather_audit(GPtrArray *changes, const Result *result, const StepResult *from,
                               const StepResult *to);
/* Whether it is about a file that was written or deleted. */
gboolean fact_change_is_write(const FactChange *change);
/* In a few words, without its scenarios. */
char *fact_change_describe(const FactChange *change);
