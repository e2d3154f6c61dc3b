/* What surrounds a run's decisions: how the harness was set up, and which files it wrote. */
#pragma once

#include <glib.h>

/* Among the tools, the value of one that is offered by name alone, until the model asks for it. */
#define FACT_DEFERRED "deferred"

/* What a trace says of a file besides what became of it. A lock file has none of this. */
typedef struct {
    char *content;        /* a hash, to compare with another of the same table; NULL if not known */
    gboolean is_withheld; /* the trace would have had one otherwise */
    gboolean by_call;     /* a call changed it, at some time */
    char *call;           /* the one that changed it last, if that is known */
    char *follows;        /* a file that had changed between two calls by then, or NULL */
} FileWrite;

/* An entry of a fact table, which is a GPtrArray that owns them, in the order of adding. */
typedef struct {
    char *name;
    char *value; /* may be NULL */
    FileWrite write;
} Fact;

/* It owns every member. Each is NULL when nothing is known, which an empty table does not mean. */
typedef struct {
    char *frontend;
    char *mode;
    char *sandbox;
    char *model;
    char *system_prompt; /* a hash, as is `reviewer_prompt` */
    char *reviewer_model;
    char *reviewer_prompt;
    char *audit_count; /* of the decisions in the harness's own log, in decimal */
    GPtrArray
        *tools; /* from name to the hash of its schema, which a lock file lacks, or FACT_DEFERRED */
    GPtrArray *memory; /* these three from path to change */
    GPtrArray *policy;
    GPtrArray *files;
    guint64 unlisted_files; /* how many more were changed than the trace lists */
} Facts;

void facts_clear(Facts *facts);
/* Takes in another run of the same scenario on the same target. */
void facts_merge(Facts *facts, const Facts *again);
/* "front end protocol, mode default"; NULL if neither is known. */
char *facts_describe_setup(const Facts *facts);

GPtrArray *fact_table_new(void);
/* `table` may be NULL. */
Fact *fact_table_find(const GPtrArray *table, const char *name);
/* Copies both texts. A name that is already there keeps its place. */
Fact *fact_table_set(GPtrArray *table, const char *name, const char *value);
