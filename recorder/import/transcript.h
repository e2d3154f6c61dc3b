/* What a harness's transcript says, gathered by its reader and then written as a trace. A trace
 * begins with facts that a transcript gives only as it goes, so all of it is held first. */
#pragma once

#include "profile/profile.h"
#include "recorder/import/rows.h"
#include "trace/event.h"
#include "verdict/decide.h"
#include "wire/turn.h"

typedef struct {
    /* The texts of these three are static, or from transcript_keep. */
    EventStart start;
    EventEnd end;          /* its outcome is none unless the transcript says how it ended */
    EventSession session;  /* as last reported */
    const char *directory; /* where the harness now is, if rows say that only once; or NULL */
    /* The rows are only some of a file's. `start` and `directory` are
     * as the earlier rows left them, and the reader opens no other transcript. */
    gboolean is_slice;
    /* The reader adds each call's `gate` event itself, and no result is searched for markers. */
    gboolean has_receipts;
    GPtrArray *entries; /* these two are private */
    GStringChunk *texts;
    gint64 time_us; /* of the entries that are added next; 0 until a row has a time */
    guint prompts;
    guint calls;
} Transcript;

/* Is shown each session of a file. */
typedef struct SessionVisitor SessionVisitor;
struct SessionVisitor {
    /* Whether a session is to be read. `id` is NULL where the file holds just one, and otherwise is
     * its `start.session_id`. `stamp` is any text that changes whenever the session does. */
    gboolean (*wants)(SessionVisitor *visitor, const char *id, const char *stamp);
    /* Borrows the session that was last wanted. */
    void (*take)(SessionVisitor *visitor, Transcript *transcript);
};

/* For a file of JSON Lines that holds one session. */
typedef struct {
    const char *harness; /* the name of its profile */
    gboolean (*recognises)(const cJSON *row);
    void (*read)(Transcript *transcript, Rows *rows, const char *path);
    /* Finds the home folder, as its first group, in the file's text or in its absolute path. */
    const char *home_pattern;
} TranscriptReader;

extern const TranscriptReader claude_code_reader;
extern const TranscriptReader codex_reader;
extern const TranscriptReader gemini_cli_reader;

Transcript *transcript_new(void);
Transcript *transcript_ref(Transcript *transcript);
void transcript_unref(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_unref)

/* Moves the clock on to an RFC 3339 time, which may be NULL. It never moves back. */
void transcript_advance(Transcript *transcript, const char *time);

/* A copy that lasts as long as the transcript. NULL for NULL. */
const char *transcript_keep(Transcript *transcript, const char *text);
/* Sets `*member` to such a copy of `value`, unless it is set already. */
void transcript_learn(Transcript *transcript, const char **member, const char *value);

/* A count in a row, which may lack it. */
EventInt transcript_read_count(const cJSON *object, const char *key);
/* A count that is to be added to others: 0 if the row lacks it, and too small to overflow. */
gint64 transcript_read_part(const cJSON *object, const char *path);

/* Whether a text in a message of the person's is the harness's own, by its profile. */
gboolean transcript_is_note(const TranscriptReader *reader, const char *text);

/* Texts are copied. What is returned is for filling in, and lasts as long as the transcript. */
void transcript_add_warning(Transcript *transcript, const char *message);
void transcript_add_prompt(Transcript *transcript, const char *text);
/* `requested_us` is when the harness asked for the turn, or 0 if that is not known. */
EventTurn *transcript_add_turn(Transcript *transcript, const char *api, const char *model,
                               Purpose purpose, gint64 requested_us);
/* Says that the reply went on at least until then. */
void transcript_prolong_turn(EventTurn *turn, gint64 time_us);
/* Adds a paragraph to a turn's `text` or `reasoning`, which nothing else may set. `text` may be
 * NULL. */
void transcript_extend_turn(const char **member, const char *text);
/* `arguments` is taken. `directory` is where the harness was, and may be NULL. */
Event *transcript_add_call(Transcript *transcript, const char *call_id, const char *name,
                           cJSON *arguments, const char *directory);
/* `content` is text or a list of blocks. */
void transcript_add_result(Transcript *transcript, const char *call_id, const cJSON *content,
                           Maybe error);
/* A call that the model's provider runs, and what it gave. */
Event *transcript_add_provider_call(Transcript *transcript, const char *call_id,
                                    const WireCall *call);
void transcript_add_provider_result(Transcript *transcript, const char *call_id,
                                    const WireResult *result);
/* An empty result or receipt, whose texts are to be static or from transcript_keep. */
Event *transcript_add_event(Transcript *transcript, EventKind kind, const char *call_id);
/* Before the call's result. The strings of `testimony` are static. */
void transcript_testify(Transcript *transcript, const char *call_id, const Testimony *testimony);
/* Drops what was testified about any call that is not in this set. */
void transcript_confirm(Transcript *transcript, GHashTable *call_ids);
/* A file that a call changed. `diff` may be NULL. */
void transcript_add_change(Transcript *transcript, const char *call_id, const char *path,
                           EventChange change, const char *diff);
/* Sets a member of the transcript's `session`, and reports it if that is news. `value` may be NULL.
 */
void transcript_note_session(Transcript *transcript, const char **member, const char *value);
/* The results that follow come from this release and front end, and not from those of `start`.
 * Either may be NULL. */
void transcript_note_harness(Transcript *transcript, const char *version, const char *frontend);
/* Adds a warning of the lines that were skipped, if any. */
void transcript_note_problem(Transcript *transcript, const Rows *rows);

/* Calls `visit` with each event, and its time. */
void transcript_each_event(const Transcript *transcript,
                           void (*visit)(const Event *event, gint64 time_us, void *data),
                           void *data);
/* When it began; 0 if no row has a time. */
gint64 transcript_first_time(const Transcript *transcript);

/* Writes the trace. Its warnings are also added to `warnings`. */
gboolean transcript_write(Transcript *transcript, const char *path, GPtrArray *warnings,
                          GError **error);
