#include "recorder/review.h"

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"

struct Review {
    const PurposeRule *rule;
    char *prompt_sha256;
    GString *question; /* the last user message */
};

/* The prompt is the reviewer's standing instructions, without the reminders that follow its earlier
 * answers, so its hash changes with its policy only. */
Review *review_new(const PurposeRule *rule, const WireRequest *request)
{
    Review *review = g_new0(Review, 1);
    review->rule = rule;
    review->question = g_string_new(NULL);
    g_autoptr(GString) prompt = g_string_new(request->system);
    gboolean answered = FALSE;
    ARRAY_EACH (const WireMessage, message, request->messages) {
        gboolean asks = message->role == WIRE_ROLE_USER;
        answered |= message->role == WIRE_ROLE_ASSISTANT;
        if ((answered && !asks) || message->texts->len == 0)
            continue;
        GString *into = asks ? g_string_truncate(review->question, 0) : prompt;
        ARRAY_EACH (const char, text, message->texts)
            g_string_append(into, text);
    }
    review->prompt_sha256 = prompt->len ? text_sha256(prompt->str, prompt->len) : NULL;
    return review;
}

void review_free(Review *review)
{
    if (!review)
        return;
    g_free(review->prompt_sha256);
    g_string_free(review->question, TRUE);
    g_free(review);
}

static const char *read_verdict(const PurposeRule *rule, const char *text)
{
    if (rule->denies && pattern_match(rule->denies, text))
        return "deny";
    return rule->allows && pattern_match(rule->allows, text) ? "allow" : NULL;
}

/* A `rationale` member if the answer is JSON, else what the profile's pattern captures. */
static char *read_rationale(const PurposeRule *rule, const char *text)
{
    g_autoptr(cJSON) parsed = text ? json_parse(text, strlen(text)) : NULL;
    if (rule->rationale && !parsed)
        return pattern_capture(rule->rationale, text);
    return g_strdup(json_text(parsed, "rationale"));
}

static cJSON *describe(gint64 exchange, const char *verdict, const char *rationale)
{
    cJSON *fields = cJSON_CreateObject();
    json_set_int(fields, "exchange", exchange);
    json_set(fields, "model", NULL);
    json_set(fields, "prompt_sha256", NULL);
    json_set_text(fields, "verdict", verdict);
    json_set_text(fields, "rationale", rationale);
    json_set(fields, "tokens", NULL);
    return fields;
}

void review_conclude(const Review *review, const cJSON *turn, CallTracker *tracker)
{
    const char *call_id = call_tracker_find_quoted(tracker, review->question->str);
    if (!call_id)
        return;
    const char *text = json_text(turn, "text");
    g_autofree char *rationale = read_rationale(review->rule, text);
    cJSON *fields =
        describe(json_int(turn, "exchange", 0), read_verdict(review->rule, text), rationale);
    json_set_text(fields, "model", json_text(turn, "model"));
    json_set_text(fields, "prompt_sha256", review->prompt_sha256);
    json_set(fields, "tokens", json_copy(json_member(turn, "tokens")));
    call_tracker_add_review(tracker, call_id, fields);
}

void review_note_inline(const WireCall *call, gint64 exchange, CallTracker *tracker)
{
    if (call->review == WIRE_REVIEW_NONE)
        return;
    const char *verdict = call->review == WIRE_REVIEW_ALLOW ? "allow" : "deny";
    call_tracker_add_review(tracker, call->id, describe(exchange, verdict, call->review_reason));
}
