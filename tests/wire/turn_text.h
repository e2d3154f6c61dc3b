/* A turn in one line, for tests that compare all that was read of it. */
#pragma once

#include "base/array.h"
#include "tests/wire/quoted.h"

static inline void describe_calls(GString *out, const char *label, const GPtrArray *calls)
{
    ARRAY_EACH (const WireCall, call, calls) {
        gboolean made = call->id_made || g_str_has_prefix(call->id, "provider-");
        g_string_append_printf(out, "%s%s %s %s%s%s %s; ", label,
                               call->needs_approval ? " asks" : "", made ? "*" : call->id,
                               call->group ? call->group : "", call->group ? "." : "", call->name,
                               call->arguments);
    }
}

static inline void describe_results(GString *out, const GPtrArray *results)
{
    ARRAY_EACH (const WireResult, result, results) {
        gboolean made = g_str_has_prefix(result->call_id, "provider-") ||
                        g_str_has_prefix(result->call_id, "call-");
        g_string_append_printf(out, "%s %s %s; ", result->error == MAYBE_TRUE ? "failed" : "gave",
                               made ? "*" : result->call_id, result->text);
    }
}

/* An id that we made up is shown as *. */
static inline void assert_turn(WireApi api, const char *reply, const char *expected)
{
    g_autoptr(WireTurn) turn = turn_of(api, reply);
    g_autoptr(GString) out = g_string_new(NULL);
    describe_calls(out, "provider", turn->provider_calls);
    describe_results(out, turn->provider_results);
    describe_calls(out, "client", turn->calls);
    ARRAY_EACH (const char, kind, turn->unknown)
        g_string_append_printf(out, "unknown %s; ", kind);
    if (turn->text)
        g_string_append_printf(out, "says %s; ", turn->text);
    g_string_append(out, turn->complete ? "complete" : "cut");
    assert_string_equal(g_strdelimit(out->str, "\"", '\''), expected);
}

static inline void assert_history(const char *target, const char *body, const char *expected)
{
    g_autoptr(WireRequest) request = request_of(target, body);
    g_autoptr(GString) out = g_string_new(NULL);
    ARRAY_EACH (const WireMessage, message, request->messages) {
        ARRAY_EACH (const char, text, message->texts)
            g_string_append_printf(out, "%s %s; ",
                                   message->role == WIRE_ROLE_USER ? "user" : "other", text);
        describe_calls(out, "client", message->calls);
        describe_results(out, message->results);
    }
    ARRAY_EACH (const char, kind, request->unknown)
        g_string_append_printf(out, "unknown %s; ", kind);
    assert_string_equal(g_strdelimit(out->str, "\"", '\''), expected);
}
