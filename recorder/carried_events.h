/* What a later trace of a recording repeats from the earlier ones, so that it can be read alone:
 * the session, the prompt that is being worked on, a turn's context, and a call that is not yet
 * decided. Each is repeated once, just before the first event that needs it. */
#pragma once

#include "trace/event.h"

typedef struct CarriedEvents CarriedEvents;

CarriedEvents *carried_events_new(void);
void carried_events_free(CarriedEvents *carried);

/* Says that no event so far is in the trace that is written from now on. */
void carried_events_begin_trace(CarriedEvents *carried);

/* The Events to write before this one, each with `carried` set. For the caller to free. */
GPtrArray *carried_events_needed_by(CarriedEvents *carried, const Event *event);
/* Whether this is a receipt that only gives up on a call of an earlier trace. It is not worth
 * repeating that call for, perhaps months later. */
gboolean carried_events_is_idle_receipt(const CarriedEvents *carried, const Event *event);
/* Notes an event, whether or not it could be written. */
void carried_events_note(CarriedEvents *carried, const Event *event);
