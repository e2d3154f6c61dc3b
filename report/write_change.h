/* Compares what two recordings wrote, or a recording and its replay. */
#pragma once

#include "report/fact_change.h"

/* Adds a FactChange to `changes` for each file or memory that differs. Where a difference may have
 * another cause than the harness, or cannot be seen, it adds a sentence to `doubts` instead, which
 * that list then owns. `diverged` says that a decision differs, which explains any difference. */
void write_changes_gather(GPtrArray *changes, GPtrArray *doubts, const Result *from,
                          const Result *to, gboolean diverged);
