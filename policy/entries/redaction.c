/* An id is written to a lock, where the hash of a password would let anyone test a guess. So it is
 * made of the redacted text, and of the signs alone of the real one. A new key is then no change,
 * but a wildcard or a second command in its place is. */
#include "policy/entries/redaction.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/entries/found_entry.h"
#include "trace/redact.h"

static const char *redact(Redactor *redactor, const char *text, Arena *arena)
{
    char *redacted = text ? redactor_text(redactor, text) : NULL;
    return redacted ? arena_keep(arena, redacted, g_free) : text;
}

/* In a tree, a key or an option before a value can show that it is a credential. */
static const char *redact_json(Redactor *redactor, const char *text, Arena *arena)
{
    g_autoptr(cJSON) document = text ? json_parse(text, strlen(text)) : NULL;
    if (document && redactor_json(redactor, document))
        text = arena_keep(arena, json_print(document), g_free);
    return redact(redactor, text, arena);
}

/* What a setting says of a path or a tool that happens to be named like a credential. */
#define DECISION ":\"(allow|ask|deny|read|write|none)\"}+\\z"

static char *make_id(const FoundEntry *found, const char *redacted)
{
    g_autoptr(GString) text = g_string_new(redacted);
    if (redacted != found->identity) {
        for (const char *at = found->identity; *at; at++) {
            if (!g_ascii_isalnum(*at) && !strchr("_-+=", *at))
                g_string_append_c(text, *at);
        }
        g_autofree char *decision = pattern_capture(DECISION, found->identity);
        g_string_append(text, decision ? decision : "");
    }
    return text_sha256(text->str, text->len);
}

void redaction_apply(const GPtrArray *entries, Arena *arena)
{
    g_autoptr(Redactor) redactor = redactor_new();
    /* What one entry names as a credential may stand bare in an earlier one. */
    ARRAY_EACH (const FoundEntry, found, entries)
        redact_json(redactor, found->exact, arena);
    ARRAY_EACH (FoundEntry, found, entries) {
        PolicyEntry *entry = &found->entry;
        entry->canonical = redact_json(redactor, found->exact, arena);
        entry->redacted = entry->canonical != found->exact;
        entry->text = redact(redactor, entry->text, arena);
        entry->place = redact(redactor, entry->place, arena);
        entry->not_in_force = redact(redactor, entry->not_in_force, arena);
        found->label = found->label ? redact(redactor, found->label, arena) : entry->text;
        /* It may hold the start of a credential, and the empty order meets every other. */
        if (entry->redacted && entry->order)
            entry->order = "";
        const char *identity = redact_json(redactor, found->identity, arena);
        entry->id = arena_keep(arena, make_id(found, identity), g_free);
    }
}
