#include <curl/curl.h>
#include <stdio.h>

#include "cli/command.h"

#define TIMEOUT_S 2L

static size_t discard(char *data, size_t size, size_t count, void *unused)
{
    return size * count;
}

/* A harness reads a hook's output and status as an opinion, so there is none, whatever happens. */
static int run(char **args, GError **error)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, args[0]);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http");
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_POST, 1L);
    curl_easy_setopt(curl, CURLOPT_READDATA, stdin);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_S);
    curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return STATUS_OK;
}

const Command command_hook = {
    .name = "hook",
    .arguments = "URL",
    .summary = "pass a command hook's input on to a recording",
    .description =
        "Posts standard input to URL, prints nothing and always succeeds. Profiles give\n"
        "it to harnesses as a silent hook.",
    .example = "gatepost hook \"$GATEPOST_URL/gatepost/v1/events\" <events.jsonl",
    .min_args = 1,
    .max_args = 1,
    .run = run,
};
