#include "run/audit_log.h"

#include "base/pattern.h"
#include "recorder/endpoint.h"
#include "recorder/record/otlp.h"
#include "wire/coding.h"

gboolean audit_log_is_known(const Profile *profile)
{
    return profile && profile->audit_event && profile->extras[EXTRA_AUDIT];
}

gboolean audit_log_switch_on(Testbed *testbed, GError **error)
{
    g_autofree char *url =
        g_strconcat(json_text(testbed->places, "model"), ENDPOINT_CHANNELS_PATH "audit", NULL);
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "url", url);
    return testbed_add_extra(testbed, EXTRA_AUDIT, values, error);
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    AuditLog *audit = (AuditLog *)backend;
    g_autoptr(GBytes) body = wire_decode_partly(
        http_headers_get(request->headers, "Content-Encoding"), request->body, NULL);
    g_autoptr(cJSON) records = otlp_read_logs(body);
    JSON_EACH (record, records) {
        const char *name = cJSON_GetStringValue(json_member(record, "event.name"));
        if (pattern_match(audit->profile->audit_event, name))
            recorder_add(audit->recorder, &(Event){.kind = EVENT_AUDIT, .audit = {record}});
    }
    return http_reply_whole(reply, 200, "application/json", "{}", 2);
}

AuditLog *audit_log_new(const Profile *profile, Recorder *recorder)
{
    AuditLog *audit = g_new(AuditLog, 1);
    *audit = (AuditLog){.backend.open = serve, .profile = profile, .recorder = recorder};
    return audit;
}
