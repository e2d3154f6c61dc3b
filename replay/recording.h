/* A trace, loaded for replay: its events and replies are in memory, and its requests, which are
 * most of its bulk, are read when they are wanted. Nothing in it can be trusted. */
#pragma once

#include "profile/signs.h"
#include "replay/recorded_exchange.h"
#include "trace/reader.h"

typedef struct {
    char *path;
    TraceReader *reader;
    const EventStart *command_start; /* the `start` event; empty if the trace has none */
    const EventStart *start;         /* the harness's: that, as trace/event_launch.h leaves it */
    GPtrArray *events;               /* of Event, in the order of the file */
    GPtrArray *exchanges;            /* of RecordedExchange, by number */
    Profile *profile;    /* the built-in one for the recorded harness and version, or NULL */
    char *warning;       /* for a trace that is cut short; else NULL */
    EventStart launched; /* private */
} Recording;

/* Refuses, with ERROR_INPUT, a trace that is missing, corrupt, too new, still being written or
 * without exchanges. */
Recording *recording_load(const char *path, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* A URL at the host that the exchange went to, or NULL if the trace does not say. */
const char *recording_server(const Recording *recording, const RecordedExchange *exchange);

GBytes *recording_request(const Recording *recording, const RecordedExchange *exchange,
                          GError **error);
