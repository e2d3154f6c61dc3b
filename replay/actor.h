/* The backend of a replay on a harness. Unlike service.h it expects the requests to differ: the
 * harness may be another version, in another folder, under another policy. It gives each agent its
 * recorded turns in order, whatever the tools returned, with the new run's names written in. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "replay/plot.h"

typedef struct Actor Actor;

typedef struct ActorAudience ActorAudience;
struct ActorAudience {
    /* Before a turn is given. */
    void (*pause)(ActorAudience *audience);
    /* The first result of a call. */
    void (*hear)(ActorAudience *audience, const PlotCall *call, const WireResult *result);
    /* A reviewer's verdict on a call was wanted and the recording has none, so it was allowed.
     * `call` is NULL if none was waiting. */
    void (*assume)(ActorAudience *audience, const PlotCall *call);
};

/* Everything is borrowed. `profile` is that of the harness which will ask. */
Actor *actor_new(uv_loop_t *loop, const Plot *plot, const Profile *profile,
                 ActorAudience *audience);
/* Run the loop afterwards. */
void actor_free(Actor *actor);

HttpBackend *actor_backend(Actor *actor);

/* What the person says next: a recorded prompt, a word to go on if the harness stopped where the
 * recorded one did not, or NULL at the end. Until then the model says nothing new. */
char *actor_next_prompt(Actor *actor);

/* Of `const PlotCall *`, borrowed: the calls that were sent, and those of them with no result yet.
 */
const GPtrArray *actor_sent(const Actor *actor);
const GPtrArray *actor_waiting(const Actor *actor);
/* As names_to_json. */
cJSON *actor_names(const Actor *actor);
