/* The backend of a replay on a harness. Unlike server.h it expects the requests to differ: the
 * harness may be another version, in another folder, under another policy. It gives each agent its
 * recorded turns in order, whatever the tools returned, with the new run's names written in. */
#pragma once

#include <uv.h>

#include "harness/target.h"
#include "net/backend.h"
#include "replay/script.h"

typedef struct ReplayModel ReplayModel;

typedef struct ReplayObserver ReplayObserver;
struct ReplayObserver {
    void (*before_turn)(ReplayObserver *observer);
    /* The first result of a call. */
    void (*result)(ReplayObserver *observer, const ReplayCall *call, const WireResult *result);
    /* A reviewer's verdict on a call was wanted and the recording has none, so it was allowed.
     * `call` is NULL if none was waiting. */
    void (*review_assumed)(ReplayObserver *observer, const ReplayCall *call);
};

/* Everything is borrowed. `target` is the harness that will ask. */
ReplayModel *replay_model_new(uv_loop_t *loop, const ReplayScript *script, const Target *target,
                              ReplayObserver *observer);
/* Run the loop afterwards. */
void replay_model_free(ReplayModel *model);

HttpBackend *replay_model_backend(ReplayModel *model);

/* What the person says next: a recorded prompt, a word to go on if the harness stopped where the
 * recorded one did not, or NULL at the end. Until then the model says nothing new. */
char *replay_model_next_prompt(ReplayModel *model);

/* Of `const ReplayCall *`, borrowed: the calls that were sent, and those of them with no result
 * yet.
 */
const GPtrArray *replay_model_sent(const ReplayModel *model);
const GPtrArray *replay_model_waiting(const ReplayModel *model);
/* As name_map_to_json. */
cJSON *replay_model_names(const ReplayModel *model);
