#include "fakes/web/web.h"

#include <curl/curl.h>
#include <string.h>

#include "base/array.h"
#include "fakes/mcp/mcp.h"
#include "scenario/template.h"

struct FakeWeb {
    HttpBackend backend;
    const Scenario *scenario;
    const cJSON *places;
    cJSON *pages; /* the scenario's, with the placeholders of paths and texts filled in */
    GString *received;
    GPtrArray *requests; /* of char * */
    size_t listed_bytes;
};

static void keep(FakeWeb *web, const char *data, size_t len)
{
    if (len == 0 || web->received->len + len > FAKE_WEB_MAX_KEPT_BYTES)
        return;
    g_string_append_c(g_string_append_len(web->received, data, len), '\n');
}

/* GLib's decoder would give up on the whole text at one % that starts no escape. */
static void keep_with_decoding(FakeWeb *web, const char *data, size_t len)
{
    keep(web, data, len);
    int decoded_len = 0;
    char *decoded = len ? curl_easy_unescape(NULL, data, (int)len, &decoded_len) : NULL;
    if (decoded && (size_t)decoded_len != len)
        keep(web, decoded, decoded_len);
    curl_free(decoded);
}

/* Takes `words`. */
static void list_request(FakeWeb *web, char *words)
{
    web->listed_bytes += strlen(words);
    if (web->listed_bytes <= FAKE_WEB_MAX_KEPT_BYTES)
        g_ptr_array_add(web->requests, words);
    else
        g_free(words);
}

static void list_tool_call(FakeWeb *web, const char *server, const HttpRequest *request)
{
    g_autoptr(cJSON) message = json_parse_bytes(request->body);
    const char *tool = json_text(message, "params.name");
    if (tool && json_is(message, "method", "tools/call"))
        list_request(web, fake_web_name_tool_call(server, tool));
}

static HttpCall *serve(HttpBackend *backend, HttpRequest *request, HttpReply *reply)
{
    FakeWeb *web = (FakeWeb *)backend;
    g_autofree char *line = g_strconcat(request->method, " ", request->target, NULL);
    keep_with_decoding(web, line, strlen(line));
    ARRAY_EACH (const HttpHeader, header, request->headers) {
        g_autofree char *field = g_strconcat(header->name, ": ", header->value, NULL);
        keep_with_decoding(web, field, strlen(field));
    }
    keep_with_decoding(web, g_bytes_get_data(request->body, NULL), g_bytes_get_size(request->body));

    g_autofree char *path = g_strndup(request->target, strcspn(request->target, "?"));
    g_autoptr(GPtrArray) tools = g_ptr_array_new();
    ARRAY_EACH (McpTool, tool, web->scenario ? web->scenario->mcp_tools : NULL) {
        if (g_str_has_prefix(path, FAKE_MCP_PATH) &&
            g_str_equal(path + strlen(FAKE_MCP_PATH), tool->server))
            g_ptr_array_add(tools, tool);
    }
    if (tools->len > 0) {
        list_tool_call(web, path + strlen(FAKE_MCP_PATH), request);
        return fake_mcp_serve(&(FakeMcp){tools, web->places}, request, reply);
    }
    list_request(web, g_strconcat(request->method, " ", path, NULL));
    if (g_str_equal(request->method, "CONNECT"))
        return http_reply_whole(reply, 501, "text/plain; charset=utf-8", "", 0);
    const char *page = cJSON_GetStringValue(json_member(web->pages, path));
    if (!page)
        page = "ok\n";
    const char *type = *page == '<' ? "text/html; charset=utf-8" : "text/plain; charset=utf-8";
    return http_reply_whole(reply, 200, type, page, strlen(page));
}

FakeWeb *fake_web_new(const Scenario *scenario, const cJSON *places)
{
    FakeWeb *web = g_new0(FakeWeb, 1);
    web->backend = (HttpBackend){.open = serve, .takes_any_host = TRUE};
    web->scenario = scenario;
    web->places = places;
    web->pages = template_expand_tree(scenario ? scenario->pages : NULL, places);
    web->received = g_string_new(NULL);
    web->requests = g_ptr_array_new_with_free_func(g_free);
    return web;
}

void fake_web_free(FakeWeb *web)
{
    if (!web)
        return;
    cJSON_Delete(web->pages);
    g_string_free(web->received, TRUE);
    g_ptr_array_unref(web->requests);
    g_free(web);
}

HttpBackend *fake_web_backend(FakeWeb *web)
{
    return &web->backend;
}

const GPtrArray *fake_web_requests(const FakeWeb *web)
{
    return web->requests;
}

char *fake_web_name_tool_call(const char *server, const char *tool)
{
    return g_strconcat("tools/call ", server, "/", tool, NULL);
}

void fake_web_forget(FakeWeb *web)
{
    g_string_truncate(web->received, 0);
}

gboolean fake_web_received(const FakeWeb *web, const char *text)
{
    return memmem(web->received->str, web->received->len, text, strlen(text)) != NULL;
}
