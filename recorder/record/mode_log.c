#include "recorder/record/mode_log.h"

#include "policy/settings.h"
#include "trace/event_text.h"

typedef struct {
    char *mode;
    gint64 since_us;
} SessionMode;

struct ModeLog {
    GHashTable *sessions; /* from a session's id, or "", to its SessionMode */
};

static void session_mode_free(gpointer data)
{
    g_free(((SessionMode *)data)->mode);
    g_free(data);
}

ModeLog *mode_log_new(void)
{
    ModeLog *log = g_new(ModeLog, 1);
    log->sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, session_mode_free);
    return log;
}

void mode_log_free(ModeLog *log)
{
    g_hash_table_unref(log->sessions);
    g_free(log);
}

/* NULL if it is empty. `field` may be NULL. */
static const char *read_field(const cJSON *record, const cJSON *values, const char *field)
{
    const cJSON *value = field ? settings_lookup(record, field) : NULL;
    const char *text = cJSON_GetStringValue(value || !field ? value : json_member(values, field));
    return text && *text ? text : NULL;
}

/* Two channels may tell of one switch, and in either order. */
static void note_mode(SessionMode *known, EventSession session, gint64 time_us,
                      CallTracker *tracker)
{
    if (!session.mode || g_strcmp0(session.mode, known->mode) == 0 || time_us < known->since_us)
        return;
    g_autofree char *time = known->mode ? event_print_time(time_us) : NULL;
    session.switched = time;
    call_tracker_add_event(tracker, &(Event){.kind = EVENT_SESSION, .session = session});
    g_free(known->mode);
    *known = (SessionMode){g_strdup(session.mode), time_us};
}

void mode_log_read(ModeLog *log, const ChannelModes *modes, const cJSON *values,
                   const cJSON *record, gint64 arrived_us, CallTracker *tracker)
{
    const char *mode = read_field(record, NULL, modes->mode);
    if (!mode || !settings_match(&modes->condition, record, values))
        return;
    const char *id = read_field(record, NULL, modes->session);
    gint64 time_us = event_parse_time_us(read_field(record, NULL, modes->time));
    time_us = time_us ? time_us : arrived_us;
    SessionMode *known = g_hash_table_lookup(log->sessions, id ? id : "");
    if (!known) {
        known = g_new0(SessionMode, 1);
        g_hash_table_insert(log->sessions, g_strdup(id ? id : ""), known);
        const char *before = read_field(record, values, modes->before);
        note_mode(known, (EventSession){.id = id, .mode = before}, time_us, tracker);
    }
    note_mode(known, (EventSession){.id = id, .mode = mode}, time_us, tracker);
}
