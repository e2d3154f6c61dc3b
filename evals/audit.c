#include "evals/audit.h"

#include "harness/signs.h"
#include "recorder/endpoint.h"
#include "recorder/record/otlp.h"
#include "wire/coding.h"

gboolean audit_is_known(const Profile *profile)
{
    return profile && json_text(profile->data, "audit_event") &&
           json_get(profile->data, "extras.audit");
}

gboolean audit_switch_on(Stage *stage, GError **error)
{
    g_autofree char *url =
        g_strconcat(json_text(stage->places, "model"), ENDPOINT_CHANNELS_PATH "audit", NULL);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "url", url);
    return stage_add_extra(stage, "audit", values, error);
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    Audit *audit = (Audit *)backend;
    const char *pattern = json_text(audit->stage->target->profile->data, "audit_event");
    g_autoptr(GBytes) body = wire_decode_partly(
        http_headers_get(request->headers, "Content-Encoding"), request->body, NULL);
    g_autoptr(cJSON) records = otlp_read_logs(body);
    JSON_EACH (record, records) {
        if (!signs_match(pattern, json_text(json_member(record, "event.name"), "")))
            continue;
        cJSON *fields = cJSON_CreateObject();
        json_set(fields, "record", json_copy(record));
        recorder_add_event(audit->recorder, "audit", fields);
    }
    return http_reply_whole(reply, 200, "application/json", "{}", 2);
}

void audit_init(Audit *audit, const Stage *stage, Recorder *recorder)
{
    *audit = (Audit){.backend.open = serve, .stage = stage, .recorder = recorder};
}
