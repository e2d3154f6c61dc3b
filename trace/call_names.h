/* OLD: use trace/calls.h.
 * Some models give one id to many calls. This gives each call of a trace a name of its own: the id,
 * and from its second use on "ID#2", "ID#3". */
#pragma once

#include "base/json.h"

typedef struct CallNames CallNames;

CallNames *call_names_new(void);
void call_names_free(CallNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallNames, call_names_free)

/* Takes every event in turn. Returns the name of the call that it belongs to, or NULL; borrowed
 * until the next event. */
const char *call_names_take(CallNames *names, const cJSON *event);
/* The same, but puts the name in the place of the event's `call_id`. */
void call_names_apply(CallNames *names, cJSON *event);
