/* JSON in tests is easier to read with ' for ". */
#pragma once

#include "wire/codec.h"

static inline GBytes *quoted(const char *text)
{
    return g_bytes_new_take(g_strdelimit(g_strdup(text), "'", '"'), strlen(text));
}

static inline WireRequest *request_of(const char *target, const char *text)
{
    g_autoptr(GBytes) body = quoted(text);
    WireRequest *request = wire_request_parse(wire_api_for_target(target), target, body, NULL);
    assert_non_null(request);
    return request;
}

static inline WireTurn *turn_of(WireApi api, const char *text)
{
    g_autoptr(GBytes) body = quoted(text);
    return wire_turn_parse(api, body);
}

static inline const WireCall *call_at(const WireTurn *turn, guint index)
{
    assert_true(index < turn->calls->len);
    return turn->calls->pdata[index];
}
