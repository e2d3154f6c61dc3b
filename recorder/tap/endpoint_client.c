#include "recorder/tap/endpoint_client.h"

#include <curl/curl.h>

#include "base/error.h"
#include "recorder/endpoint.h"

#define TIMEOUT_S 5L

struct EndpointClient {
    CURL *curl;
    struct curl_slist *headers;
};

static size_t discard(char *data, size_t size, size_t count, void *unused)
{
    return size * count;
}

EndpointClient *endpoint_client_new(const char *url)
{
    EndpointClient *client = g_new0(EndpointClient, 1);
    client->curl = curl_easy_init();
    client->headers = curl_slist_append(NULL, "Content-Type: application/json");
    g_autofree char *events = g_strconcat(url, ENDPOINT_TAP_PATH, NULL);
    curl_easy_setopt(client->curl, CURLOPT_URL, events);
    curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, "http");
    curl_easy_setopt(client->curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT, TIMEOUT_S);
    curl_easy_setopt(client->curl, CURLOPT_NOSIGNAL, 1L);
    return client;
}

void endpoint_client_free(EndpointClient *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_free(client);
}

gboolean endpoint_client_send(EndpointClient *client, const cJSON *event, GError **error)
{
    g_autofree char *body = json_print(event);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body);
    CURLcode code = curl_easy_perform(client->curl);
    if (code != CURLE_OK)
        return error_set(error, ERROR_RUN, "%s", curl_easy_strerror(code));
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    return status == 200 || error_set(error, ERROR_RUN, "it answered with status %ld", status);
}
