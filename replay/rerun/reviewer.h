/* The model in a harness's gate, played from a recording. Where that has no verdict of a reviewer
 * for a call, it allows the call and notes that it assumed so. */
#pragma once

#include "replay/rerun/name_map.h"
#include "replay/rerun/script.h"
#include "run/run.h"

typedef struct RecordedReviewer RecordedReviewer;

/* Both are borrowed. */
RecordedReviewer *recorded_reviewer_new(const Run *run, NameMap *names);
void recorded_reviewer_free(RecordedReviewer *reviewer);

/* For a review that rides in the model's own reply. `call` may be NULL. */
WireReview recorded_reviewer_judge(const RecordedReviewer *reviewer, const ReplayCall *call);
/* For a request of the reviewer's own, about one of the ReplayCalls that are `waiting`. */
gboolean recorded_reviewer_denies(RecordedReviewer *reviewer, const GPtrArray *waiting,
                                  const WireRequest *request);
