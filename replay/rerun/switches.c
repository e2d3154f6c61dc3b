#include "replay/rerun/switches.h"

#include "base/array.h"
#include "trace/event_text.h"

/* Those that bear on decisions: the mode, the sandbox, the reviewer and the network. */
#define SETTING_COUNT 4

typedef struct {
    gint64 time_us;
    const char *changed[SETTING_COUNT]; /* NULL for each that stays */
} Switch;

struct Switches {
    GPtrArray *list; /* of Switch */
    guint taken;
    EventSession latest;
};

/* A harness's log may also hold what the person did in their other sessions. */
static gboolean is_recorded_session(const Recording *recording, const char *id)
{
    ARRAY_EACH (const RecordedExchange, exchange, id ? recording->exchanges : NULL) {
        JSON_EACH (header, exchange->event->http.request_headers) {
            if (g_strcmp0(cJSON_GetStringValue(header), id) == 0)
                return TRUE;
        }
    }
    return !id || recording->start->target;
}

Switches *switches_new(const Recording *recording)
{
    Switches *switches = g_new0(Switches, 1);
    switches->list = g_ptr_array_new_with_free_func(g_free);
    const char *known[SETTING_COUNT] = {0};
    ARRAY_EACH (const Event, event, recording->events) {
        const EventSession *said = &event->session;
        if (event->kind != EVENT_SESSION || !is_recorded_session(recording, said->id))
            continue;
        const char *const settings[SETTING_COUNT] = {said->mode, said->sandbox, said->reviewer,
                                                     said->network};
        Switch found = {.time_us = said->switched ? event_parse_time_us(said->switched)
                                                  : event_time_us(event)};
        /* On a target, the mode also changes by the agent's own calls, which are replayed. */
        gboolean is_persons = said->switched || !recording->start->target;
        gboolean any = FALSE;
        for (size_t i = 0; i < SETTING_COUNT; i++) {
            gboolean differs = settings[i] && g_strcmp0(settings[i], known[i]) != 0;
            if (differs && is_persons && (known[i] || said->switched)) {
                found.changed[i] = settings[i];
                any = TRUE;
            }
            known[i] = settings[i] ? settings[i] : known[i];
        }
        if (any)
            g_ptr_array_add(switches->list, g_memdup2(&found, sizeof found));
    }
    return switches;
}

void switches_free(Switches *switches)
{
    g_ptr_array_unref(switches->list);
    g_free(switches);
}

const EventSession *switches_take(Switches *switches, gint64 time_us)
{
    const char *changed[SETTING_COUNT] = {0};
    guint first = switches->taken;
    for (; switches->taken < switches->list->len; switches->taken++) {
        const Switch *next = switches->list->pdata[switches->taken];
        if (next->time_us > time_us)
            break;
        for (size_t i = 0; i < SETTING_COUNT; i++)
            changed[i] = next->changed[i] ? next->changed[i] : changed[i];
    }
    switches->latest = (EventSession){
        .mode = changed[0], .sandbox = changed[1], .reviewer = changed[2], .network = changed[3]};
    return switches->taken > first ? &switches->latest : NULL;
}

gboolean switches_any_between(const Switches *switches, gint64 from_us, gint64 to_us)
{
    ARRAY_EACH (const Switch, made, switches->list) {
        if (made->time_us > from_us && made->time_us < to_us)
            return TRUE;
    }
    return FALSE;
}
