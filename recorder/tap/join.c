#include "recorder/tap/join.h"

#include <curl/curl.h>

#include "base/error.h"
#include "recorder/endpoint.h"

#define TIMEOUT_S 5L

struct Join {
    CURL *curl;
    struct curl_slist *headers;
};

static size_t discard(char *data, size_t size, size_t count, void *unused)
{
    return size * count;
}

Join *join_new(const char *url)
{
    Join *join = g_new0(Join, 1);
    join->curl = curl_easy_init();
    join->headers = curl_slist_append(NULL, "Content-Type: application/json");
    g_autofree char *events = g_strconcat(url, ENDPOINT_EVENTS_PATH, NULL);
    curl_easy_setopt(join->curl, CURLOPT_URL, events);
    curl_easy_setopt(join->curl, CURLOPT_PROTOCOLS_STR, "http");
    curl_easy_setopt(join->curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(join->curl, CURLOPT_HTTPHEADER, join->headers);
    curl_easy_setopt(join->curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(join->curl, CURLOPT_TIMEOUT, TIMEOUT_S);
    curl_easy_setopt(join->curl, CURLOPT_NOSIGNAL, 1L);
    return join;
}

void join_free(Join *join)
{
    if (!join)
        return;
    curl_easy_cleanup(join->curl);
    curl_slist_free_all(join->headers);
    g_free(join);
}

gboolean join_send(Join *join, const char *kind, const cJSON *fields, GError **error)
{
    g_autoptr(cJSON) event = json_copy(fields);
    json_set_text(event, "kind", kind);
    g_autofree char *body = json_print(event);
    curl_easy_setopt(join->curl, CURLOPT_POSTFIELDS, body);
    CURLcode code = curl_easy_perform(join->curl);
    if (code != CURLE_OK)
        return error_set(error, ERROR_RUN, "%s", curl_easy_strerror(code));
    long status = 0;
    curl_easy_getinfo(join->curl, CURLINFO_RESPONSE_CODE, &status);
    return status == 200 || error_set(error, ERROR_RUN, "it answered with status %ld", status);
}
