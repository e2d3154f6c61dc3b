/* A call stays in `open` until its receipt is written. Witnesses such as telemetry speak some time
 * after the result, so the receipt waits a little, and longer while it would say "unknown". */
#include "recorder/ledger.h"

#include "base/array.h"
#include "recorder/call.h"

#define SETTLE_US (2 * G_USEC_PER_SEC)
#define SETTLE_UNKNOWN_US (15 * G_USEC_PER_SEC)
#define MAX_OPEN_CALLS 4096
/* File times come from a clock that runs up to a tick behind. */
#define FILE_CLOCK_LAG_US 10000

/* What is remembered of a call after its receipt. */
typedef enum {
    SETTLED_RETURNED = 1,
    SETTLED_WITHOUT_RESULT,
} Settled;

struct Ledger {
    Journal *journal;
    const Profile *profile;
    Watcher *watcher;
    GPtrArray *open;     /* of Call, oldest first */
    GHashTable *by_id;   /* of the same */
    GHashTable *settled; /* id to Settled */
    gint64 batch;
};

Ledger *ledger_new(Journal *journal, const Profile *profile, Watcher *watcher)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->journal = journal;
    ledger->profile = profile;
    ledger->watcher = watcher;
    ledger->open = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    ledger->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    ledger->settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return ledger;
}

static Settled find_settled(const Ledger *ledger, const char *id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(ledger->settled, id));
}

static gboolean is_settled(const Ledger *ledger, const char *id)
{
    return !g_hash_table_contains(ledger->by_id, id) && find_settled(ledger, id);
}

static void remember(Ledger *ledger, const char *id, Settled state)
{
    g_hash_table_insert(ledger->settled, g_strdup(id), GINT_TO_POINTER(state));
}

/* A result alone, of a call from before the recording, gets no receipt. */
static void settle(Ledger *ledger, Call *call)
{
    if (call->event || (!call->returned && call->testimonies->len > 0))
        journal_add(ledger->journal, "gate", call_receipt(call));
    remember(ledger, call->id, call->returned ? SETTLED_RETURNED : SETTLED_WITHOUT_RESULT);
    g_hash_table_remove(ledger->by_id, call->id);
    g_ptr_array_remove(ledger->open, call);
}

static Call *find_or_open(Ledger *ledger, const char *id)
{
    Call *call = g_hash_table_lookup(ledger->by_id, id);
    if (call)
        return call;
    call = call_new(id);
    g_ptr_array_add(ledger->open, call);
    g_hash_table_insert(ledger->by_id, call->id, call);
    return call;
}

static gboolean is_running(const Call *call)
{
    return call->event && !call->returned && !call->abandoned;
}

/* The newest batch that is running. Older ones are waiting for it, as for a subagent. */
static GPtrArray *running_calls(const Ledger *ledger)
{
    GPtrArray *running = g_ptr_array_new();
    ARRAY_EACH (Call, call, ledger->open) {
        gint64 newest = running->len ? ((Call *)running->pdata[0])->batch : 0;
        if (!is_running(call) || call->batch < newest)
            continue;
        if (call->batch > newest)
            g_ptr_array_set_size(running, 0);
        g_ptr_array_add(running, call);
    }
    return running;
}

static void check_files(Ledger *ledger, const GPtrArray *suspects, gint64 until_us)
{
    if (ledger->watcher)
        watcher_check(ledger->watcher, suspects, until_us);
}

static void check_files_until(Ledger *ledger, gint64 until_us)
{
    g_autoptr(GPtrArray) running = running_calls(ledger);
    check_files(ledger, running, until_us);
}

void ledger_check_files(Ledger *ledger)
{
    check_files_until(ledger, G_MAXINT64);
}

void ledger_expect_calls(Ledger *ledger, gint64 since_us)
{
    check_files_until(ledger, since_us - FILE_CLOCK_LAG_US);
    ledger->batch++;
}

void ledger_add_call(Ledger *ledger, cJSON *fields)
{
    const char *id = json_text(fields, "call_id");
    Call *call = find_or_open(ledger, id);
    if (call->event && !call->returned) {
        cJSON_Delete(fields);
        return;
    }
    if (call->event) {
        settle(ledger, call);
        call = find_or_open(ledger, id);
    }
    call->event = fields;
    call->batch = ledger->batch;
    journal_add(ledger->journal, "tool_call", json_copy(fields));
}

gboolean ledger_knows(const Ledger *ledger, const char *call_id)
{
    return g_hash_table_contains(ledger->by_id, call_id) || find_settled(ledger, call_id);
}

gboolean ledger_wants_result(const Ledger *ledger, const char *call_id, gboolean latest)
{
    const Call *call = g_hash_table_lookup(ledger->by_id, call_id);
    if (call)
        return !call->returned;
    Settled settled = find_settled(ledger, call_id);
    return settled ? settled == SETTLED_WITHOUT_RESULT : latest;
}

/* `fields` is the event, and is taken. The call is added to `returned`. */
static void add_result(Ledger *ledger, const WireResult *result, cJSON *fields, GPtrArray *returned)
{
    journal_add(ledger->journal, "tool_result", fields);
    if (is_settled(ledger, result->call_id)) {
        remember(ledger, result->call_id, SETTLED_RETURNED);
        return;
    }
    Call *call = find_or_open(ledger, result->call_id);
    call->returned = TRUE;
    call->ended_us = g_get_monotonic_time();
    call_read_result(call, ledger->profile, result);
    if (call->event)
        g_ptr_array_add(returned, call);
}

void ledger_add_results(Ledger *ledger, const GPtrArray *results)
{
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    ARRAY_EACH (const WireResult, result, results) {
        cJSON *fields = cJSON_CreateObject();
        json_set_text(fields, "call_id", result->call_id);
        json_set_text(fields, "text", result->text);
        json_set_maybe(fields, "error", result->error);
        add_result(ledger, result, fields, returned);
    }
    if (returned->len > 0)
        check_files(ledger, returned, journal_time(ledger->journal));
}

static void add_reported_result(Ledger *ledger, cJSON *fields)
{
    g_autofree char *id = g_strdup(json_text(fields, "call_id"));
    g_autofree char *text = g_strdup(json_text(fields, "text") ? json_text(fields, "text") : "");
    if (!ledger_wants_result(ledger, id, TRUE)) {
        cJSON_Delete(fields);
        return;
    }
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    WireResult result = {.call_id = id, .text = text, .error = json_maybe(fields, "error")};
    add_result(ledger, &result, fields, returned);
    check_files(ledger, returned, journal_time(ledger->journal));
}

/* The model traffic may have shown the same call already. */
static void add_reported_call(Ledger *ledger, cJSON *fields)
{
    const char *id = json_text(fields, "call_id");
    const Call *call = g_hash_table_lookup(ledger->by_id, id);
    if ((call && call->event) || is_settled(ledger, id)) {
        cJSON_Delete(fields);
        return;
    }
    ledger_expect_calls(ledger, journal_time(ledger->journal));
    ledger_add_call(ledger, fields);
}

/* What the person changed before speaking is no call's doing. */
static void add_prompt(Ledger *ledger, cJSON *fields)
{
    check_files_until(ledger, journal_time(ledger->journal));
    ARRAY_EACH (Call, call, ledger->open)
        call->abandoned = is_running(call) || call->abandoned;
    journal_add(ledger->journal, "prompt", fields);
}

void ledger_add_event(Ledger *ledger, const char *kind, cJSON *fields)
{
    gboolean has_id = json_text(fields, "call_id") != NULL;
    if (has_id && strcmp(kind, "tool_call") == 0)
        add_reported_call(ledger, fields);
    else if (has_id && strcmp(kind, "tool_result") == 0)
        add_reported_result(ledger, fields);
    else if (strcmp(kind, "prompt") == 0)
        add_prompt(ledger, fields);
    else
        journal_add(ledger->journal, kind, fields);
}

void ledger_testify(Ledger *ledger, const char *call_id, const Testimony *testimony)
{
    if (is_settled(ledger, call_id)) {
        journal_warn(ledger->journal, "the witness \"%s\" said \"%s\" of call %s after its receipt",
                     testimony->witness, claim_names[testimony->claim], call_id);
        return;
    }
    Call *call = find_or_open(ledger, call_id);
    call_testify(call, testimony);
    /* A rejection may end the turn, and then no result comes. */
    if (call->event && !call->ended_us && call_was_stopped(call))
        call->ended_us = g_get_monotonic_time() + SETTLE_UNKNOWN_US;
}

void ledger_add_review(Ledger *ledger, const char *call_id, cJSON *review)
{
    Call *call = find_or_open(ledger, call_id);
    cJSON_Delete(call->review);
    call->review = review;
}

const char *ledger_find_quoted(const Ledger *ledger, const char *text)
{
    g_autoptr(GPtrArray) running = running_calls(ledger);
    const Call *found = running->len == 1 ? running->pdata[0] : NULL;
    const char *last = NULL;
    ARRAY_EACH (const Call, call, running->len > 1 ? running : NULL) {
        const char *quote = call_find_quote(call, text);
        if (quote && (!last || quote >= last)) {
            found = quote == last ? NULL : call;
            last = quote;
        }
    }
    return found ? found->id : NULL;
}

void ledger_settle(Ledger *ledger, const char *call_id)
{
    Call *call = g_hash_table_lookup(ledger->by_id, call_id);
    if (call)
        settle(ledger, call);
}

static gint64 due_time(const Call *call)
{
    if (!call->ended_us)
        return G_MAXINT64;
    return call->ended_us + (call_verdict(call) == VERDICT_UNKNOWN ? SETTLE_UNKNOWN_US : SETTLE_US);
}

gint64 ledger_settle_due(Ledger *ledger)
{
    gint64 now_us = g_get_monotonic_time();
    gint64 next_us = G_MAXINT64;
    for (guint i = 0; i < ledger->open->len;) {
        gint64 due_us = due_time(ledger->open->pdata[i]);
        if (due_us <= now_us || ledger->open->len > MAX_OPEN_CALLS) {
            settle(ledger, ledger->open->pdata[i]);
            continue;
        }
        next_us = MIN(next_us, due_us);
        i++;
    }
    return next_us;
}

void ledger_close(Ledger *ledger)
{
    ledger_check_files(ledger);
    while (ledger->open->len > 0)
        settle(ledger, ledger->open->pdata[0]);
    g_ptr_array_unref(ledger->open);
    g_hash_table_unref(ledger->by_id);
    g_hash_table_unref(ledger->settled);
    g_free(ledger);
}
