#include <string.h>

#include "cli/command.h"
#include "cli/serve.h"
#include "net/server.h"
#include "recorder/proxy.h"
#include "trace/store.h"

#define POLICY_HOST "api.anthropic.com"
#define DEFAULT_MAX_SIZE "64M"
#define MIN_TRACE_BYTES (16 << 10)

static char *listen_address;
static char *upstream;
static char **hosts;
static char *certificates;
static char *output;
static char *max_size;
static char *harness;
static char *profile_path;

static const GOptionEntry options[] = {
    {"listen", 0, 0, G_OPTION_ARG_FILENAME, &listen_address,
     "Where to listen (default: a free port on loopback)", "HOST:PORT"},
    {"upstream", 0, 0, G_OPTION_ARG_FILENAME, &upstream, "Append each request's path to this URL",
     "URL"},
    {"forward", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hosts,
     "Serve as HTTPS_PROXY and record this host; may be repeated", "HOST"},
    {"certificates", 0, 0, G_OPTION_ARG_FILENAME, &certificates,
     "With --forward, write the certificates to trust here", "FILE"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Write one trace (default: one a day, in the store)", "TRACE"},
    {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &max_size,
     "Also begin a new trace at this size (default: " DEFAULT_MAX_SIZE ")", "SIZE"},
    {"harness", 0, 0, G_OPTION_ARG_FILENAME, &harness, "Read the traffic as this harness's",
     "NAME"},
    {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile_path, "The same, with a profile of your own",
     "FILE"},
    {0},
};

static gboolean check_options(GError **error)
{
    if (!upstream && !hosts)
        return error_set(error, ERROR_INPUT,
                         "say where requests go: --upstream URL, or --forward HOST");
    if (certificates && !hosts)
        return error_set(error, ERROR_INPUT,
                         "--certificates is for forward mode; add --forward HOST");
    if (harness && profile_path)
        return error_set(error, ERROR_INPUT, "give --harness or --profile, not both");
    return serve_check_hosts("--forward", hosts, error);
}

static gboolean read_max_size(gint64 *bytes, GError **error)
{
    static const char units[] = "KMG";
    if (output)
        return !max_size ||
               error_set(error, ERROR_INPUT,
                         "-o keeps the recording in one file, so it takes no --max-size");
    const char *text = max_size ? max_size : DEFAULT_MAX_SIZE;
    if (g_regex_match_simple("(?i)\\A\\d{1,9}[KMG]\\z", text, G_REGEX_RAW, 0)) {
        char *unit = NULL;
        *bytes = g_ascii_strtoll(text, &unit, 10);
        *bytes <<= 10 * (strchr(units, g_ascii_toupper(*unit)) - units + 1);
    }
    return *bytes >= MIN_TRACE_BYTES ||
           error_set(error, ERROR_INPUT,
                     "--max-size takes a size of at least 16K, such as 500K, 64M or 2G, not \"%s\"",
                     text);
}

static gboolean serve(const Profile *profile, const char *path, gint64 max_trace_bytes,
                      GError **error)
{
    const Event start = {
        .kind = EVENT_START,
        .start = {.harness = profile ? profile->name : NULL,
                  .frontend = "proxy",
                  .upstream = upstream},
    };
    const ProxyOptions proxy_options = {
        .listen = listen_address,
        .upstream = upstream,
        .hosts = (const char *const *)hosts,
        .ca_file = certificates,
        .recorder = {.path = path,
                     .start_event = &start,
                     .profile = profile,
                     .max_trace_bytes = max_trace_bytes,
                     .on_failure = command_tell},
    };
    gboolean loses_policy =
        upstream && http_forward_opens((const char *const[]){POLICY_HOST, NULL}, upstream);
    const char *notice = "Claude Code does not fetch your organisation's policy when its base URL "
                         "is changed; for it, use --forward " POLICY_HOST;
    return serve_proxy(&proxy_options, loses_policy ? notice : NULL, error);
}

static int run(char **args, GError **error)
{
    gint64 max_trace_bytes = 0;
    if (!check_options(error) || !read_max_size(&max_trace_bytes, error))
        return STATUS_USAGE;
    g_autoptr(Profile) profile = NULL;
    if (harness || profile_path) {
        profile =
            harness ? profile_load_builtin(harness, error) : profile_load_file(profile_path, error);
        if (!profile)
            return STATUS_USAGE;
    }
    g_autofree char *path = output ? g_strdup(output) : trace_store_new_path("proxy", error);
    return path && serve(profile, path, max_trace_bytes, error) ? STATUS_OK : STATUS_INCONCLUSIVE;
}

const Command command_proxy = {
    .name = "proxy",
    .arguments = "--listen HOST:PORT (--forward HOST | --upstream URL) [-o TRACE]",
    .summary = "record the model traffic of any client that is pointed at it",
    .description =
        "Passes each request on to the upstream, unchanged, and records the exchange.\n"
        "Prints its own URL, which is the client's base URL. With --forward, that URL is\n"
        "the client's HTTPS_PROXY, and another line names the certificates to trust.\n"
        "It begins a new trace each day, at --max-size, and after a fault such as a full\n"
        "disk; with -o, only after a fault. SIGTERM or Ctrl-C ends the trace cleanly.",
    .example = "gatepost proxy --listen 127.0.0.1:8484 --forward api.anthropic.com",
    .options = options,
    .run = run,
};
