/* Sends replies on one HTTP exchange or one WebSocket, at once or spread over time. */
#pragma once

#include <uv.h>

#include "net/backend.h"
#include "replay/recording.h"

/* A reply, ready for either transport. */
typedef struct {
    int status; /* 0 to send no head */
    GPtrArray *headers;
    GPtrArray *pieces; /* of GBytes: parts of the body, or messages */
    char *failure;     /* if the reply breaks off after them */
    guint64 first_ms;  /* when the first and the last are due */
    guint64 last_ms;
    guint64 end_ms; /* until when it stays open, for the client to give it up again */
} PlaybackReply;

PlaybackReply *playback_reply_new_recorded(const RecordedExchange *exchange, gboolean websocket,
                                           gboolean paced);
/* Only the status, the headers and the failure. */
PlaybackReply *playback_reply_new_head(const RecordedExchange *exchange);
/* Takes `reply`. */
PlaybackReply *playback_reply_new_generated(int status, WireReply *reply, gboolean websocket);

void playback_reply_free(PlaybackReply *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlaybackReply, playback_reply_free)

/* Answers an HTTP request with `answer`, which it takes. Returns what a backend's `open` must. */
HttpCall *playback_answer(uv_loop_t *loop, HttpReply *reply, PlaybackReply *answer);

/* Gives the answer to a message, or NULL for none. `message` is empty when the socket opens. */
typedef PlaybackReply *PlaybackResponder(gpointer data, const HttpRequest *upgrade,
                                         GBytes *message);

/* Accepts a WebSocket, and answers its messages in turn until the client leaves. */
HttpCall *playback_accept(uv_loop_t *loop, HttpRequest *upgrade, HttpReply *reply,
                          const GPtrArray *headers, PlaybackResponder *respond, gpointer data);
