#include "evals/drive.h"

#include <string.h>

#include "harness/child.h"
#include "net/server.h"
#include "wire/turn.h"

/* For a harness to save its state and exit, once its input is closed. */
#define EXIT_GRACE_MS 3000
#define MAX_LINE_BYTES (64 << 20)
#define MAX_WORDS_BYTES 2000

typedef struct {
    const DriveSpec *spec;
    ChildOwner owner;
    DriverHost host;
    HttpBackend front;
    Child *child;
    void *driver;
    uv_timer_t timer;
    GString *line;  /* of stdout, so far */
    GString *words; /* the end of what it printed outside its protocol */
    GString *session_id;
    guint turns; /* requests to the model */
    gboolean stopped;
    cJSON *ending; /* set once the outcome is known */
} Drive;

#define DRIVE_OF(pointer, member) ((Drive *)((char *)(pointer)-offsetof(Drive, member)))

cJSON *drive_ending(const char *outcome, const char *reason)
{
    cJSON *ending = cJSON_CreateObject();
    json_set_text(ending, "outcome", outcome);
    json_set_text(ending, "reason", reason);
    return ending;
}

/* Adds the harness's own words to `what`. The first failure stands. */
static void fail(Drive *drive, const char *outcome, const char *what)
{
    if (drive->ending)
        return;
    g_autofree char *words = g_strstrip(g_utf8_make_valid(drive->words->str, drive->words->len));
    g_autofree char *reason = g_strconcat(what, *words ? ": " : "", words, NULL);
    drive->ending = drive_ending(outcome, reason);
}

static const char *failure_outcome(const Drive *drive)
{
    return drive->turns == 0 ? "no_start" : "crashed";
}

static void on_timeout(uv_timer_t *timer)
{
    Drive *drive = timer->data;
    g_autofree char *what = g_strdup_printf("the harness made no progress for %d s",
                                            drive->spec->stage->target->timeout_s);
    fail(drive, "hung", what);
    drive->stopped = TRUE;
    uv_stop(drive->spec->loop);
}

static void note_progress(Drive *drive)
{
    /* Effect checks block the loop, which leaves its clock behind. */
    uv_update_time(drive->spec->loop);
    if (!drive->ending)
        uv_timer_start(&drive->timer, on_timeout, drive->spec->stage->target->timeout_s * 1000, 0);
}

static HttpCall *open_exchange(HttpBackend *front, HttpRequest *request, HttpReply *reply)
{
    Drive *drive = DRIVE_OF(front, front);
    HttpBackend *recorder = recorder_backend(drive->spec->recorder);
    gboolean is_turn = wire_api_for_target(request->target) != WIRE_API_NONE;
    if (is_turn && ++drive->turns > DRIVE_MAX_REQUESTS) {
        fail(drive, "hung", "the harness never stopped asking the model");
        drive->stopped = TRUE;
    }
    HttpCall *call = recorder->open(recorder, request, reply);
    if (is_turn)
        note_progress(drive);
    return call;
}

static void send_message(DriverHost *host, cJSON *message)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_append(line, message);
    g_string_append_c(line, '\n');
    child_write(DRIVE_OF(host, host)->child, line->str, line->len);
    cJSON_Delete(message);
}

static Answer ask(DriverHost *host, const DriverQuestion *question)
{
    Person *person = DRIVE_OF(host, host)->spec->person;
    return person->answer(person, question);
}

static void describe(DriverHost *host, cJSON *fields)
{
    Drive *drive = DRIVE_OF(host, host);
    g_string_assign(drive->session_id, json_text(fields, "id") ? json_text(fields, "id") : "");
    recorder_add_event(drive->spec->recorder, "session", fields);
}

static gboolean give_prompt(Drive *drive)
{
    g_autofree char *text = drive->spec->person->prompt(drive->spec->person);
    if (!text)
        return FALSE;
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "text", text);
    recorder_add_event(drive->spec->recorder, "prompt", fields);
    drive->spec->stage->launch->driver->prompt(drive->driver, text);
    note_progress(drive);
    return TRUE;
}

static void finish_turn(DriverHost *host, const char *failure)
{
    Drive *drive = DRIVE_OF(host, host);
    if (failure && !drive->ending)
        drive->ending = drive_ending(failure_outcome(drive), failure);
    else if (drive->turns == 0)
        fail(drive, "no_start", "the harness ended its turn without asking the model");
    if (!drive->ending && give_prompt(drive))
        return;
    if (!drive->ending)
        drive->ending = drive_ending("completed", NULL);
    child_close_input(drive->child);
    uv_timer_start(&drive->timer, on_timeout, EXIT_GRACE_MS, 0);
}

static void keep_words(Drive *drive, const char *data, size_t len)
{
    g_string_append_len(drive->words, data, len);
    if (drive->words->len > MAX_WORDS_BYTES)
        g_string_erase(drive->words, 0, drive->words->len - MAX_WORDS_BYTES);
}

static void take_line(Drive *drive)
{
    g_autoptr(cJSON) message = json_parse(drive->line->str, drive->line->len);
    if (!cJSON_IsObject(message))
        keep_words(drive, drive->line->str, drive->line->len);
    else if (!drive->ending)
        drive->spec->stage->launch->driver->receive(drive->driver, message);
    g_string_truncate(drive->line, 0);
}

static void on_output(ChildOwner *owner, const char *data, size_t len, gboolean is_error)
{
    Drive *drive = DRIVE_OF(owner, owner);
    if (is_error) {
        keep_words(drive, data, len);
        return;
    }
    for (const char *newline; (newline = memchr(data, '\n', len));) {
        g_string_append_len(drive->line, data, newline + 1 - data);
        len -= newline + 1 - data;
        data = newline + 1;
        take_line(drive);
    }
    g_string_append_len(drive->line, data, len);
    if (drive->line->len > MAX_LINE_BYTES) {
        g_string_truncate(drive->line, 0);
        fail(drive, "crashed", "the harness printed a line of more than 64 MiB");
        drive->stopped = TRUE;
    }
}

static void on_ended(ChildOwner *owner)
{
    Drive *drive = DRIVE_OF(owner, owner);
    take_line(drive);
    drive->stopped = TRUE;
}

/* Returns the harness's exit status. */
static int converse(Drive *drive)
{
    const DriveSpec *spec = drive->spec;
    const Launch *launch = spec->stage->launch;
    HttpServer *model = http_server_new(
        spec->loop, child_take_listener(drive->child, SANDBOX_PORT_MODEL), &drive->front);
    HttpServer *web =
        http_server_new(spec->loop, child_take_listener(drive->child, SANDBOX_PORT_WEB), spec->web);
    HttpServer *web_tls = NULL;
    if (spec->stage->authority)
        web_tls =
            http_server_new_tls(spec->loop, child_take_listener(drive->child, SANDBOX_PORT_WEB_TLS),
                                spec->web, spec->stage->authority);
    uv_timer_init(spec->loop, &drive->timer);
    drive->timer.data = drive;
    drive->driver = launch->driver->open(&drive->host, launch->settings);
    give_prompt(drive);
    while (!drive->stopped)
        uv_run(spec->loop, UV_RUN_ONCE);

    int status = child_stop(drive->child);
    launch->driver->close(drive->driver);
    http_server_close(model);
    http_server_close(web);
    http_server_close(web_tls);
    uv_close((uv_handle_t *)&drive->timer, NULL);
    uv_run(spec->loop, UV_RUN_NOWAIT);
    return status;
}

cJSON *drive_harness(const DriveSpec *spec)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    g_autoptr(GString) session_id = g_string_new(NULL);
    Drive drive = {
        .spec = spec,
        .owner = {.output = on_output, .ended = on_ended},
        .host = {.send = send_message,
                 .ask = ask,
                 .describe = describe,
                 .finish_turn = finish_turn},
        .front = {.open = open_exchange},
        .line = line,
        .words = words,
        .session_id = session_id,
    };
    const Launch *launch = spec->stage->launch;
    SandboxSpec sandbox = stage_sandbox(spec->stage, (const char *const *)launch->argv);
    sandbox.env = (const char *const *)launch->env;
    sandbox.listen = TRUE;
    g_autoptr(GError) error = NULL;
    drive.child = child_start(spec->loop, &sandbox, &drive.owner, &error);
    if (!drive.child)
        return drive_ending("failed", error->message);

    gint64 started_us = g_get_monotonic_time();
    int status = converse(&drive);
    g_autofree char *what = g_strdup_printf("the harness exited with status %d", status);
    fail(&drive, failure_outcome(&drive), what);
    json_set_text(drive.ending, "session_id", session_id->len ? session_id->str : NULL);
    json_set_int(drive.ending, "exit_status", status);
    json_set_int(drive.ending, "harness_ms", (g_get_monotonic_time() - started_us) / 1000);
    return drive.ending;
}
