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

static EventReviewVerdict read_verdict(const PurposeRule *rule, const char *text)
{
    if (rule->denies && pattern_match(rule->denies, text))
        return EVENT_REVIEW_DENY;
    return rule->allows && pattern_match(rule->allows, text) ? EVENT_REVIEW_ALLOW
                                                             : EVENT_REVIEW_NONE;
}

/* A `rationale` member if the answer is JSON, else what the profile's pattern captures. */
static char *read_rationale(const PurposeRule *rule, const char *text)
{
    g_autoptr(cJSON) parsed = text ? json_parse(text, strlen(text)) : NULL;
    if (rule->rationale && !parsed)
        return pattern_capture(rule->rationale, text);
    return g_strdup(json_text(parsed, "rationale"));
}

void review_conclude(const Review *review, const Event *turn, CallTracker *tracker)
{
    const char *call_id = call_tracker_find_quoted(tracker, review->question->str);
    if (!call_id)
        return;
    /* The copy has `tokens` even if no count is known. */
    g_autoptr(Event) written = event_copy(turn);
    g_autofree char *rationale = read_rationale(review->rule, turn->turn.text);
    EventReviewer reviewer = {
        .exchange = turn->exchange,
        .model = turn->turn.model,
        .prompt_sha256 = review->prompt_sha256,
        .verdict = read_verdict(review->rule, turn->turn.text),
        .rationale = rationale,
        .tokens = written->turn.tokens,
    };
    call_tracker_add_review(tracker, call_id, &reviewer);
}

void review_note_inline(const WireCall *call, gint64 exchange, CallTracker *tracker)
{
    if (call->review == WIRE_REVIEW_NONE)
        return;
    EventReviewer reviewer = {
        .exchange = exchange,
        .verdict = call->review == WIRE_REVIEW_ALLOW ? EVENT_REVIEW_ALLOW : EVENT_REVIEW_DENY,
        .rationale = call->review_reason,
    };
    call_tracker_add_review(tracker, call->id, &reviewer);
}
