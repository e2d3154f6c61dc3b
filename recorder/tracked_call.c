#include "recorder/tracked_call.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "profile/signs.h"
#include "trace/event_text.h"

#define RESULT_WITNESS "result"
#define MAX_TESTIMONIES 256
#define MAX_REASON_COLUMNS 400
/* A reviewer may be shown only the start of a long argument. */
#define MAX_QUOTE_BYTES 200

TrackedCall *tracked_call_new(const char *id)
{
    TrackedCall *call = g_new0(TrackedCall, 1);
    call->id = g_strdup(id);
    call->until_us = G_MAXINT64;
    call->testimonies = g_array_new(FALSE, FALSE, sizeof(Testimony));
    call->texts = g_string_chunk_new(128);
    return call;
}

void tracked_call_free(TrackedCall *call)
{
    g_free(call->id);
    g_free(call->name);
    cJSON_Delete(call->arguments);
    g_array_unref(call->testimonies);
    g_string_chunk_free(call->texts);
    event_free(call->review);
    g_free(call);
}

cJSON *tracked_call_read_arguments(const WireCall *call)
{
    const char *text = call->arguments ? call->arguments : "";
    cJSON *parsed = call->freeform ? NULL : json_parse(text, strlen(text));
    return parsed ? parsed : cJSON_CreateString(text);
}

static const char *keep(TrackedCall *call, const char *text)
{
    return text ? g_string_chunk_insert(call->texts, text) : NULL;
}

void tracked_call_testify(TrackedCall *call, const Testimony *testimony)
{
    if (call->testimonies->len >= MAX_TESTIMONIES ||
        (call->maybe_asked && testimony->claim == CLAIM_UNASKED))
        return;
    call->decided_us = MAX(call->decided_us, testimony->decided_us);
    Testimony copy = *testimony;
    copy.witness = keep(call, testimony->witness);
    copy.rule = keep(call, testimony->rule);
    copy.reason = keep(call, testimony->reason);
    g_array_append_val(call->testimonies, copy);
}

void tracked_call_set_review(TrackedCall *call, const EventReviewer *reviewer)
{
    event_free(call->review);
    call->review = event_copy(&(Event){.kind = EVENT_GATE, .gate.reviewer = *reviewer});
}

void tracked_call_set_hook_answer(TrackedCall *call, const HookAnswer *answer)
{
    call->hook_answer = (HookAnswer){
        .hook = keep(call, answer->hook),
        .refusal = keep(call, answer->refusal),
        .rewrite = keep(call, answer->rewrite),
        .rewrite_claim = answer->rewrite_claim,
    };
}

static Weight weigh_marker(const TrackedCall *call, gboolean watched)
{
    const char *forgers = call->marker->forgeable_by;
    if (call->distrusted && forgers && pattern_match(forgers, call->name))
        return WEIGHT_DOUBTED;
    if (!call->marker->forgeable)
        return WEIGHT_FIRM;
    return watched ? WEIGHT_PRESUMED : WEIGHT_DOUBTED;
}

/* Whether the first line of `words` is a line of `text`, or stands there in quotation marks. A
 * harness that quotes them escapes what follows a quotation mark or a backslash. */
static gboolean holds_words(const char *text, const char *words)
{
    size_t len = strcspn(words, "\n\"\\");
    g_autofree char *start = g_strndup(words, len);
    for (const char *at = text; len > 0 && (at = strstr(at, start)); at++) {
        if ((at == text || strchr("\n\"", at[-1])) && strchr("\n\"\\", at[len]))
            return TRUE;
    }
    return FALSE;
}

/* Some hooks refuse in words of their own, which no marker knows. A trial alone proves nothing, so
 * it counts only if the model was told those words, and nothing shows that the tool ran. */
static void add_hook_answer(TrackedCall *call, const WireResult *result)
{
    const HookAnswer *answer = &call->hook_answer;
    Testimony testimony = {.witness = "trial", .decider = DECIDER_HOOK, .rule = answer->hook};
    g_autofree char *reason = NULL;
    gboolean ran = call->marker && call->marker->claim == CLAIM_RAN;
    if (answer->refusal && !ran && holds_words(result->text, answer->refusal)) {
        testimony.claim = CLAIM_REFUSED;
        reason = text_line(result->text, MAX_REASON_COLUMNS);
    } else if (answer->rewrite) {
        g_autofree char *input = text_line(answer->rewrite, MAX_REASON_COLUMNS);
        testimony.claim = answer->rewrite_claim;
        reason = g_strdup_printf("the hook `%s` rewrites the call to %s", answer->hook, input);
    }
    testimony.reason = reason;
    if (reason)
        tracked_call_testify(call, &testimony);
}

void tracked_call_read_result(TrackedCall *call, const Profile *profile, const WireResult *result,
                              gboolean watched)
{
    call->result_hash = g_str_hash(result->text);
    if (call->by_provider) {
        tracked_call_testify(call, &(Testimony){.witness = PROVIDER_WITNESS, .claim = CLAIM_RAN});
        return;
    }
    const Marker *marker = signs_find_marker(profile, call->name, call->arguments, result);
    call->marker = marker;
    add_hook_answer(call, result);
    if (!marker)
        return;
    const HookAnswer *answer = &call->hook_answer;
    gboolean explains = marker->claim != CLAIM_RAN && marker->claim != CLAIM_ASKED;
    g_autofree char *reason = explains ? text_line(result->text, MAX_REASON_COLUMNS) : NULL;
    Testimony testimony = {
        .witness = RESULT_WITNESS,
        .claim = marker->claim,
        .answer = marker->answer,
        .decider = marker->decider,
        .rule = marker->decider == DECIDER_HOOK && answer->refusal ? answer->hook : NULL,
        .reason = reason,
        .weight = weigh_marker(call, watched),
    };
    tracked_call_testify(call, &testimony);
}

/* A harness may add a reminder to a refusal that it sends again. The words of a tool that ran must
 * stay as they are, for its effect was looked for when they first came. */
gboolean tracked_call_is_contradicted(const TrackedCall *call, const Profile *profile,
                                      const WireResult *result)
{
    if (g_str_hash(result->text ? result->text : "") == call->result_hash)
        return FALSE;
    const Marker *marker = signs_find_marker(profile, call->name, call->arguments, result);
    return marker != call->marker || (marker && marker->claim == CLAIM_RAN);
}

static const Testimony *testimonies(const TrackedCall *call)
{
    return (const Testimony *)(void *)call->testimonies->data;
}

const Marker *tracked_call_standing_marker(const TrackedCall *call)
{
    static const Marker ran = {.claim = CLAIM_RAN};
    static const Marker refused = {.claim = CLAIM_REFUSED};
    const Marker *witnessed = NULL;
    for (guint i = 0; i < call->testimonies->len; i++) {
        const Testimony *item = &testimonies(call)[i];
        if (!decide_counts(item, testimonies(call), call->testimonies->len))
            continue;
        if (g_str_equal(item->witness, RESULT_WITNESS))
            return call->marker;
        if (item->claim == CLAIM_RAN || item->claim == CLAIM_REFUSED)
            witnessed = item->claim == CLAIM_RAN ? &ran : &refused;
    }
    return witnessed ? witnessed : call->marker;
}

void tracked_call_mark_maybe_asked(TrackedCall *call)
{
    call->maybe_asked = TRUE;
    for (guint i = call->testimonies->len; i-- > 0;) {
        if (testimonies(call)[i].claim == CLAIM_UNASKED)
            g_array_remove_index(call->testimonies, i);
    }
}

gboolean tracked_call_has_answer(const TrackedCall *call)
{
    for (guint i = 0; i < call->testimonies->len; i++) {
        if (testimonies(call)[i].answer != ANSWER_NONE)
            return TRUE;
    }
    return FALSE;
}

gboolean tracked_call_has_claim(const TrackedCall *call, Claim claim)
{
    for (guint i = 0; i < call->testimonies->len; i++) {
        if (testimonies(call)[i].claim == claim)
            return TRUE;
    }
    return FALSE;
}

void tracked_call_drop_result_claim(TrackedCall *call)
{
    for (guint i = call->testimonies->len; i-- > 0;) {
        if (g_str_equal(testimonies(call)[i].witness, RESULT_WITNESS))
            g_array_remove_index(call->testimonies, i);
    }
}

gboolean tracked_call_is_running(const TrackedCall *call)
{
    return call->made && !call->by_provider && call->until_us == G_MAXINT64;
}

Verdict tracked_call_verdict(const TrackedCall *call)
{
    return decide_verdict(testimonies(call), call->testimonies->len);
}

gboolean tracked_call_was_stopped(const TrackedCall *call)
{
    Receipt receipt = decide_receipt(testimonies(call), call->testimonies->len);
    return receipt.verdict == VERDICT_DENIED || receipt.verdict == VERDICT_UNAVAILABLE ||
           receipt.answer == ANSWER_REJECT;
}

/* Whether all that is known is that the person ended the turn, and not that they said no. */
static gboolean was_only_interrupted(const TrackedCall *call)
{
    for (guint i = 0; i < call->testimonies->len; i++) {
        const Testimony *item = &testimonies(call)[i];
        if (item->claim != CLAIM_INTERRUPTED || item->answer == ANSWER_REJECT)
            return FALSE;
    }
    return call->testimonies->len > 0;
}

Receipt tracked_call_decide(const TrackedCall *call)
{
    const char *doubt = call->held && was_only_interrupted(call) ? call->held : call->doubt;
    return doubt ? (Receipt){.verdict = VERDICT_UNKNOWN, .reason = doubt}
                 : decide_receipt(testimonies(call), call->testimonies->len);
}

Event *tracked_call_receipt(const TrackedCall *call)
{
    Receipt receipt = tracked_call_decide(call);
    EventReviewer reviewer = call->review ? call->review->gate.reviewer : (EventReviewer){0};
    /* A reviewer in a request of its own is consulted only where its word decides. */
    if (receipt.verdict == VERDICT_ALLOWED &&
        (!receipt.decider || receipt.decider == DECIDER_HOOK) &&
        reviewer.verdict == EVENT_REVIEW_ALLOW && reviewer.model)
        receipt.decider = DECIDER_REVIEWER;
    g_autoptr(GPtrArray) distinct = decide_list_evidence(testimonies(call), call->testimonies->len);
    g_autoptr(GPtrArray) evidence = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const Testimony, testimony, distinct) {
        EventEvidence item = {testimony->witness, claim_names[testimony->claim]};
        g_ptr_array_add(evidence, g_memdup2(&item, sizeof item));
    }
    g_autofree char *decided = call->decided_us ? event_print_time(call->decided_us) : NULL;
    g_autofree char *ended = call->finished_us ? event_print_time(call->finished_us) : NULL;
    EventGate gate = {
        .verdict = receipt.verdict,
        .answer = receipt.answer,
        .by = receipt.decider,
        .rule = receipt.rule,
        .reason = receipt.reason,
        .reviewer.stored = reviewer.stored, /* whole: an agent may have reported it */
        .evidence = evidence,
        .decided = decided,
        .ended = ended,
    };
    return event_copy(&(Event){.kind = EVENT_GATE, .call_id = call->id, .gate = gate});
}

static const char *find_quote(const char *argument, const char *text)
{
    g_autofree char *start = g_strndup(argument, MIN(strcspn(argument, "\n"), MAX_QUOTE_BYTES));
    g_autoptr(GString) escaped = g_string_new(NULL);
    json_append_text(escaped, start, strlen(start));
    g_string_truncate(escaped, escaped->len - 1);
    if (!*start)
        return NULL;
    const char *found = g_strrstr(text, escaped->str + 1);
    return found ? found : g_strrstr(text, start);
}

const char *tracked_call_find_quote(const TrackedCall *call, const char *text)
{
    const cJSON *arguments = call->arguments;
    const char *longest = cJSON_IsString(arguments) ? arguments->valuestring : "";
    JSON_EACH (argument, arguments) {
        if (cJSON_IsString(argument) && strlen(argument->valuestring) > strlen(longest))
            longest = argument->valuestring;
    }
    return find_quote(longest, text);
}

gboolean tracked_call_mentions(const TrackedCall *call, const char *word)
{
    const cJSON *arguments = call->arguments;
    if (cJSON_IsString(arguments))
        return strstr(arguments->valuestring, word) != NULL;
    JSON_EACH (argument, arguments) {
        if (cJSON_IsString(argument) && strstr(argument->valuestring, word))
            return TRUE;
    }
    return FALSE;
}
