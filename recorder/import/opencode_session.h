/* Turns the messages and parts of one of OpenCode's sessions into a transcript. */
#pragma once

#include "recorder/import/transcript.h"

typedef struct OpencodeSession OpencodeSession;

/* The transcript is borrowed, and has its `start`. */
OpencodeSession *opencode_session_new(Transcript *transcript, gint64 created_ms, Purpose purpose);
/* Adds the prompts and the turns, and frees the session. */
void opencode_session_close(OpencodeSession *session);

/* Messages come in any order, and a message's parts after it, in theirs. Both return FALSE for a
 * row that is damaged, which may be NULL. */
gboolean opencode_session_add_message(OpencodeSession *session, const char *id, const cJSON *row);
gboolean opencode_session_add_part(OpencodeSession *session, const char *message_id,
                                   const cJSON *part);
