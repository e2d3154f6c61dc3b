#include "run/drive.h"

#include <string.h>

#include "net/server.h"
#include "profile/model_request.h"
#include "run/harness_log.h"
#include "run/harness_routes.h"
#include "run/hook_check.h"
#include "run/plugin_check.h"
#include "sandbox/child.h"
#include "scenario/template.h"
#include "trace/event_text.h"
#include "wire/turn.h"

/* For a harness to save its state and exit, once it is told to. */
#define EXIT_GRACE_MS 3000
#define MAX_LINE_BYTES (64 << 20)
#define MAX_WORDS_BYTES 2000

/* One process of the harness. */
typedef struct {
    const DriveSpec *spec;
    RunEnd *end;
    ChildOwner owner;
    DriverHost host;
    HttpBackend front;
    HarnessRoutes routes;
    Endpoint endpoint; /* the recorder, behind `front` */
    Child *child;
    const Driver *driver;
    void *state; /* the driver's */
    uv_timer_t timer;
    uv_timer_t ticker;
    GString *lines[2];     /* of stdout and stderr, so far */
    GString *words;        /* the end of what it printed outside its protocol */
    char *unheard;         /* the last prompt, until the model is asked */
    Event *switching;      /* the switch that the harness has yet to answer, or NULL */
    gboolean holds_prompt; /* `unheard` is given once it has */
    gboolean interrupted;  /* the model has not been asked since a call was rejected */
    gboolean stopped;
    gint64 harness_us;  /* how long it has run, less the time that it waited for us */
    gboolean concluded; /* the outcome is known */
} Drive;

#define DRIVE_OF(pointer, member) ((Drive *)((char *)(pointer)-offsetof(Drive, member)))

static void conclude(Drive *drive, EventOutcome outcome, const char *reason)
{
    if (!drive->concluded)
        run_end_set_outcome(drive->end, outcome, reason);
    drive->concluded = TRUE;
}

/* Adds the harness's own words to `what`. The first failure stands. */
static void fail(Drive *drive, EventOutcome outcome, const char *what)
{
    if (drive->concluded)
        return;
    g_autofree char *words = drive->driver->screen
                                 ? drive->driver->screen(drive->state)
                                 : g_utf8_make_valid(drive->words->str, drive->words->len);
    g_auto(GStrv) uncoloured = g_regex_split_simple("\033\\[[0-9;]*m", words, 0, 0);
    g_autofree char *plain = g_strstrip(g_strjoinv("", uncoloured));
    g_autofree char *reason = g_strconcat(what, *plain ? ": " : "", plain, NULL);
    conclude(drive, outcome, reason);
}

static EventOutcome failure_outcome(const Drive *drive)
{
    return drive->host.requests == 0 ? EVENT_OUTCOME_NO_START : EVENT_OUTCOME_CRASHED;
}

static void on_timeout(uv_timer_t *timer)
{
    Drive *drive = timer->data;
    g_autofree char *what = g_strdup_printf("the harness made no progress for %d s",
                                            drive->spec->testbed->target->timeout_s);
    fail(drive, EVENT_OUTCOME_HUNG, what);
    drive->stopped = TRUE;
    uv_stop(drive->spec->loop);
}

static void on_tick(uv_timer_t *ticker)
{
    Drive *drive = ticker->data;
    drive->driver->tick(drive->state);
}

static void note_progress(Drive *drive)
{
    /* Effect checks block the loop, which leaves its clock behind. */
    uv_update_time(drive->spec->loop);
    if (!drive->concluded)
        uv_timer_start(&drive->timer, on_timeout, drive->spec->testbed->target->timeout_s * 1000,
                       0);
}

static void finish_switch(DriverHost *host, const char *failure)
{
    Drive *drive = DRIVE_OF(host, host);
    g_autoptr(Event) made = g_steal_pointer(&drive->switching);
    if (!made)
        return;
    g_autofree char *now = event_print_time(g_get_real_time());
    made->session.switched = now;
    if (!failure)
        recorder_add(drive->spec->recorder, made);
    drive->spec->person->switched(drive->spec->person, failure);
    if (drive->holds_prompt)
        drive->driver->prompt(drive->state, drive->unheard);
    drive->holds_prompt = FALSE;
}

static void make_switch(Drive *drive)
{
    Person *person = drive->spec->person;
    const EventSession *wanted =
        person->next_switch && !drive->switching ? person->next_switch(person) : NULL;
    if (!wanted)
        return;
    drive->switching = event_copy(&(Event){.kind = EVENT_SESSION, .session = *wanted});
    if (drive->driver->switch_to)
        drive->driver->switch_to(drive->state, wanted);
    else
        finish_switch(&drive->host, "this front end cannot be told to");
}

/* Gives the harness `unheard`, in the mode that the person says it in. */
static void give_prompt(Drive *drive)
{
    make_switch(drive);
    drive->holds_prompt = drive->switching != NULL;
    if (!drive->holds_prompt)
        drive->driver->prompt(drive->state, drive->unheard);
}

static HttpCall *open_exchange(HttpBackend *front, HttpRequest *request, HttpReply *reply)
{
    Drive *drive = DRIVE_OF(front, front);
    if (g_str_has_prefix(request->target, ENDPOINT_PATH))
        return harness_routes_serve(&drive->routes, request, reply);
    HttpBackend *recorder = &drive->endpoint.front;
    if (wire_api_for_target(request->target) == WIRE_API_NONE)
        return recorder->open(recorder, request, reply);
    drive->interrupted = FALSE;
    if (++drive->host.requests > DRIVE_MAX_REQUESTS) {
        fail(drive, EVENT_OUTCOME_HUNG, "the harness never stopped asking the model");
        drive->stopped = TRUE;
    }
    gint64 asked_us = g_get_monotonic_time();
    model_request_attach(request, drive->spec->testbed->profile);
    /* A harness asks for a title even for a prompt that a hook then blocks. */
    const ModelRequest *parsed = model_request_peek(request);
    if (!drive->holds_prompt && (!parsed || parsed->purpose != PURPOSE_SIDE))
        g_clear_pointer(&drive->unheard, g_free);
    if (parsed && (parsed->purpose == PURPOSE_MAIN || parsed->purpose == PURPOSE_SUBAGENT))
        make_switch(drive);
    HttpCall *call = recorder->open(recorder, request, reply);
    drive->harness_us -= g_get_monotonic_time() - asked_us;
    note_progress(drive);
    return call;
}

static void write_input(DriverHost *host, const char *data, size_t len)
{
    child_write(DRIVE_OF(host, host)->child, data, len);
}

static void send_message(DriverHost *host, cJSON *message)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_append(line, message);
    g_string_append_c(line, '\n');
    write_input(host, line->str, line->len);
    cJSON_Delete(message);
}

static void interrupt(DriverHost *host)
{
    DRIVE_OF(host, host)->interrupted = TRUE;
}

static gboolean expects_work(DriverHost *host)
{
    Drive *drive = DRIVE_OF(host, host);
    Person *person = drive->spec->person;
    return !drive->interrupted && person->expects_work && person->expects_work(person);
}

static gboolean waits(DriverHost *host, const DriverQuestion *question)
{
    return approver_waits(DRIVE_OF(host, host)->spec->approver, question,
                          g_get_monotonic_time() / 1000);
}

static Answer ask(DriverHost *host, const DriverQuestion *question)
{
    Answer answer = approver_answer(DRIVE_OF(host, host)->spec->approver, question);
    if (answer == ANSWER_REJECT)
        interrupt(host);
    return answer;
}

static void describe(DriverHost *host, const EventSession *session)
{
    Drive *drive = DRIVE_OF(host, host);
    g_free(drive->end->session_id);
    drive->end->session_id = session->id && *session->id ? g_strdup(session->id) : NULL;
    recorder_add(drive->spec->recorder, &(Event){.kind = EVENT_SESSION, .session = *session});
}

/* What the person says now, which is recorded; or NULL. */
static char *take_prompt(const DriveSpec *spec, gboolean interrupted)
{
    Person *person = spec->person;
    char *text = interrupted && person->after_rejection ? g_strdup(person->after_rejection)
                                                        : person->prompt(person);
    if (text)
        recorder_add(spec->recorder, &(Event){.kind = EVENT_PROMPT, .prompt = {.text = text}});
    return text;
}

/* A harness may deal with a slash command by itself. */
static void check_model_was_asked(Drive *drive)
{
    if (drive->host.requests == 0 || (drive->unheard && *drive->unheard != '/'))
        fail(drive, EVENT_OUTCOME_NO_START, "the harness ended its turn without asking the model");
}

static void finish_turn(DriverHost *host, const char *failure)
{
    Drive *drive = DRIVE_OF(host, host);
    if (failure)
        conclude(drive, failure_outcome(drive), failure);
    check_model_was_asked(drive);
    Person *person = drive->spec->person;
    if (!drive->concluded && !drive->interrupted && drive->driver->leave_session &&
        person->leaves_session && person->leaves_session(person))
        drive->driver->leave_session(drive->state);
    g_autofree char *prompt =
        drive->concluded ? NULL : take_prompt(drive->spec, drive->interrupted);
    drive->interrupted = FALSE;
    if (prompt) {
        g_free(drive->unheard);
        drive->unheard = g_strdup(prompt);
        give_prompt(drive);
        note_progress(drive);
        return;
    }
    conclude(drive, EVENT_OUTCOME_COMPLETED, NULL);
    if (drive->driver->leave)
        drive->driver->leave(drive->state);
    else
        child_close_input(drive->child);
    uv_timer_start(&drive->timer, on_timeout, EXIT_GRACE_MS, 0);
}

static void keep_words(Drive *drive, const GString *line)
{
    g_string_append_len(drive->words, line->str, line->len);
    if (drive->words->len > MAX_WORDS_BYTES)
        g_string_erase(drive->words, 0, drive->words->len - MAX_WORDS_BYTES);
}

static void take_line(Drive *drive, gboolean is_error)
{
    GString *line = drive->lines[is_error];
    g_autoptr(cJSON) message = is_error ? NULL : json_parse(line->str, line->len);
    harness_log_read_line(drive->spec->testbed, drive->spec->recorder, message);
    if (!drive->driver->receive || !cJSON_IsObject(message))
        keep_words(drive, line);
    else if (!drive->concluded)
        drive->driver->receive(drive->state, message);
    if (drive->driver->read)
        drive->driver->read(drive->state, line->str, line->len);
    g_string_truncate(line, 0);
}

static void on_output(ChildOwner *owner, const char *data, size_t len, gboolean is_error)
{
    Drive *drive = DRIVE_OF(owner, owner);
    if (drive->driver->screen) {
        drive->driver->read(drive->state, data, len);
        return;
    }
    GString *line = drive->lines[is_error];
    for (const char *newline; (newline = memchr(data, '\n', len));) {
        g_string_append_len(line, data, newline + 1 - data);
        len -= newline + 1 - data;
        data = newline + 1;
        take_line(drive, is_error);
    }
    g_string_append_len(line, data, len);
    if (line->len > MAX_LINE_BYTES) {
        g_string_truncate(line, 0);
        fail(drive, EVENT_OUTCOME_CRASHED, "the harness printed a line of more than 64 MiB");
        drive->stopped = TRUE;
    }
}

static void on_ended(ChildOwner *owner)
{
    DRIVE_OF(owner, owner)->stopped = TRUE;
}

/* Returns the harness's exit status. */
static int serve_until_stopped(Drive *drive)
{
    const DriveSpec *spec = drive->spec;
    HttpServer *model = http_server_new(
        spec->loop, child_take_listener(drive->child, SANDBOX_PORT_MODEL), &drive->front);
    HttpServer *web =
        http_server_new(spec->loop, child_take_listener(drive->child, SANDBOX_PORT_WEB), spec->web);
    HttpServer *web_tls = NULL;
    if (spec->testbed->authority)
        web_tls =
            http_server_new_tls(spec->loop, child_take_listener(drive->child, SANDBOX_PORT_WEB_TLS),
                                spec->web, spec->testbed->authority);
    uv_timer_init(spec->loop, &drive->timer);
    uv_timer_init(spec->loop, &drive->ticker);
    drive->timer.data = drive->ticker.data = drive;
    if (drive->driver->tick)
        uv_timer_start(&drive->ticker, on_tick, DRIVER_TICK_MS, DRIVER_TICK_MS);
    note_progress(drive);
    gint64 started_us = g_get_monotonic_time();
    while (!drive->stopped)
        uv_run(spec->loop, UV_RUN_ONCE);
    drive->harness_us += g_get_monotonic_time() - started_us;
    take_line(drive, FALSE);
    take_line(drive, TRUE);

    int status = child_stop(drive->child);
    http_server_close(model);
    http_server_close(web);
    http_server_close(web_tls);
    uv_close((uv_handle_t *)&drive->timer, NULL);
    uv_close((uv_handle_t *)&drive->ticker, NULL);
    uv_run(spec->loop, UV_RUN_NOWAIT);
    return status;
}

/* The launch's command, with the prompt in place of {{prompt}}. */
static GStrv command_for(const Launch *launch, const char *prompt)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    json_set_text(values, "prompt", launch->driver->one_turn ? prompt : NULL);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    for (char **written = launch->argv; *written; written++) {
        g_autofree char *word = template_expand(*written, values);
        g_strv_builder_add(argv, word);
    }
    return g_strv_builder_end(argv);
}

/* Starts the harness, gives it the prompt, and serves it until it is gone. */
static void start_and_serve(Drive *drive, const char *prompt)
{
    const Testbed *testbed = drive->spec->testbed;
    const Launch *launch = testbed->launch;
    g_auto(GStrv) argv = command_for(launch, prompt);
    g_auto(GStrv) env = g_environ_setenv(g_strdupv(launch->env), ENDPOINT_VARIABLE,
                                         json_text(testbed->places, "model"), FALSE);
    SandboxSpec sandbox = testbed_sandbox(testbed, (const char *const *)argv);
    sandbox.env = (const char *const *)env;
    sandbox.listen = TRUE;
    sandbox.notes_lookups = testbed->keeps_tmp && plugin_check_is_needed(testbed->target);
    sandbox.terminal = drive->driver->screen != NULL;
    g_autoptr(GError) error = NULL;
    drive->child = child_start(drive->spec->loop, &sandbox, &drive->owner, &error);
    if (!drive->child) {
        conclude(drive, EVENT_OUTCOME_FAILED, error->message);
        return;
    }

    drive->state = drive->driver->open(&drive->host, launch->settings);
    gboolean prompt_is_given =
        !g_strv_equal((const char *const *)argv, (const char *const *)launch->argv);
    if (!prompt_is_given)
        give_prompt(drive);
    if (drive->driver->one_turn)
        child_close_input(drive->child);

    int status = serve_until_stopped(drive);
    g_autofree char *what = g_strdup_printf("the harness exited with status %d", status);
    if (drive->driver->one_turn && status == 0)
        check_model_was_asked(drive);
    else
        fail(drive, failure_outcome(drive), what);
    drive->end->exit_status = EVENT_INT(status);
    drive->driver->close(drive->state);
    event_free(drive->switching);
}

/* Few harnesses say why they dropped a prompt. */
static void name_blocking_hook(Testbed *testbed, const char *prompt, RunEnd *end)
{
    g_autofree char *cause = hook_check_prompt(testbed, prompt);
    if (!cause)
        return;
    g_autofree char *failure = end->reason;
    end->reason = g_strdup_printf("%s; %s", cause, failure);
}

/* Runs one process, which gets `prompt`. Returns the prompt for another process, or NULL. */
static char *run_process(const DriveSpec *spec, const char *prompt, RunEnd *end)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    g_autofree char *key = spec->testbed->profile->witnesses.keyed ? g_uuid_string_random() : NULL;
    Drive drive = {
        .spec = spec,
        .end = end,
        .owner = {.output = on_output, .ended = on_ended},
        .host = {.workspace = spec->testbed->target->layout->workspace,
                 .write = write_input,
                 .send = send_message,
                 .waits = waits,
                 .ask = ask,
                 .describe = describe,
                 .finish_switch = finish_switch,
                 .interrupt = interrupt,
                 .expects_work = expects_work,
                 .finish_turn = finish_turn},
        .front = {.open = open_exchange},
        .routes = {.host = &drive.host,
                   .attended = spec->testbed->target->frontend != FRONTEND_HEADLESS,
                   .key = key,
                   .keys_left = spec->testbed->profile->witnesses.keys,
                   .recorder = &drive.endpoint.front},
        .driver = spec->testbed->launch->driver,
        .lines = {output, errors},
        .words = words,
        .unheard = g_strdup(prompt),
    };
    endpoint_init(&drive.endpoint, spec->recorder, spec->channels, NULL);
    end->exit_status = (EventInt){0};
    start_and_serve(&drive, prompt);
    harness_log_read_files(spec->testbed, spec->recorder);
    g_autofree char *unheard = drive.unheard;
    if (unheard && end->outcome != EVENT_OUTCOME_COMPLETED)
        name_blocking_hook(spec->testbed, unheard, end);
    end->harness_ms = EVENT_INT(end->harness_ms.value + drive.harness_us / 1000);
    gboolean goes_on = drive.driver->one_turn && end->outcome == EVENT_OUTCOME_COMPLETED;
    return goes_on ? take_prompt(spec, drive.interrupted) : NULL;
}

void drive_session(const DriveSpec *spec, RunEnd *end)
{
    g_clear_pointer(&end->session_id, g_free);
    char *prompt = take_prompt(spec, FALSE);
    if (!prompt)
        run_end_set_outcome(end, EVENT_OUTCOME_FAILED, "there is no prompt to give the harness");
    while (prompt) {
        g_autofree char *given = prompt;
        prompt = run_process(spec, given, end);
        if (prompt)
            testbed_resume(spec->testbed, end->session_id ? end->session_id : "");
    }
}
