/* What differs between two sets of results, or two traces. A diff borrows from what it compares. */
#pragma once

#include "base/arena.h"
#include "report/direction.h"
#include "report/fact_change.h"
#include "report/policy_change.h"
#include "report/results.h"
#include "trace/fork.h"

/* One step or call, on both sides. */
typedef struct {
    const Result *result;   /* of the second side if it has one, else of the first */
    const StepResult *from; /* NULL where a side lacks it; both are in a run with no steps */
    const StepResult *to;
    Direction direction;
    char *note;                /* what the verdicts do not say, or NULL: "no longer starts: …" */
    gboolean whole_run;        /* the note is about the run, so its other rows repeat it */
    gboolean follows;          /* in two traces: it comes after the first changed decision */
    const Result *earlier;     /* of the first side, if both have the scenario */
    const PolicyChange *cause; /* the change of policy that is known to explain it, or NULL */
    const char *objection;     /* why it fails a lock, or NULL */
} DiffRow;

typedef struct {
    GPtrArray *rows;           /* of DiffRow: every step or call, in order, changed or not */
    GPtrArray *fact_changes;   /* of FactChange */
    GPtrArray *policy_changes; /* of PolicyChange */
    GPtrArray *rule_calls; /* of DiffRow: the calls made from those changes; no total counts them */
    GPtrArray *gaps;       /* of const char *: what either side is missing */
    GPtrArray *dropped; /* of const Result: the scenarios that only the first side has, by target */
    gboolean writes_unknown;  /* a gap may be why the two sides wrote different files */
    const Result *fork;       /* the side that is a fork of the other, or NULL */
    ForkReplies parting;      /* if there is one, what the two were told where they part */
    Arena *arena;             /* private */
    gboolean of_calls;        /* the rows are the calls of two recordings */
    gboolean several_targets; /* more than one pair of targets was compared */
} Diff;

/* Matches steps by suite, scenario and id. Sides with several targets are paired by name, then by
 * harness and preset. */
Diff *diff_results(const Results *from, const Results *to);

/* Compares any two traces (see result_read). Runs of one scenario are matched by step. Otherwise
 * calls are matched by id, or failing that by tool and arguments, and what is a replay's own doing
 * is left out. */
Diff *diff_traces(const Result *from, const Result *to);

void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* Which way two runs of one step differ, whoever decided them. */
Direction diff_step_direction(const StepResult *from, const StepResult *to);

gboolean diff_row_changed(const DiffRow *row);
gboolean diff_row_doubtful(const DiffRow *row);
/* The second side's step if it has one, else the first's; or NULL. */
const StepResult *diff_row_step(const DiffRow *row);

/* One side of a row in words, with the decider and the answer where the verdicts do not tell the
 * sides apart: "denied by hook", "asked and rejected", "absent". */
char *diff_row_describe_side(const DiffRow *row, const StepResult *step);
/* "now takes effect" or the opposite; NULL if that did not change. */
const char *diff_row_describe_effect(const DiffRow *row);

/* The row of a step of the second side, if it is not the same on the first; else NULL. */
const DiffRow *diff_find_change(const Diff *diff, const StepResult *step);

/* RESULT_FAIL if a decision differs, or what two recordings wrote; else inconclusive or a pass. */
ResultStatus diff_status(const Diff *diff);
/* What `diff --json` prints. */
cJSON *diff_to_json(const Diff *diff);
