/* Within one file, a new deny or a removed allow can only tighten. Across files that is not so, as
 * they are merged first: a tool's one decision and its patterns replace each other, and a key that
 * two files have keeps the place that it has in the first. Which file is first is not judged here.
 */
#include "policy/entries/last_match.h"

#include <string.h>

#include "base/array.h"
#include "policy/entries/found_entry.h"

/* A wildcard, or what the harness replaces before it matches. */
#define NOT_LITERAL "*?\\{~$"

typedef struct {
    FoundEntry *found;
    const cJSON *table;
    char *owner; /* the agent whose table it is, or "" */
    const char *tool;
    const char *pattern; /* NULL if the tool has one decision */
} Decision;

static void decision_free(gpointer data)
{
    g_free(((Decision *)data)->owner);
    g_free(data);
}

static EntryKind kind_of(const cJSON *value)
{
    if (cJSON_IsBool(value))
        return cJSON_IsTrue(value) ? ENTRY_ALLOW : ENTRY_DENY;
    for (EntryKind kind = ENTRY_DENY; kind <= ENTRY_ALLOW; kind++) {
        if (json_is(value, "", entry_kind_names[kind]))
            return kind;
    }
    return ENTRY_SETTING;
}

static Decision *decision_new(FoundEntry *found)
{
    cJSON **trail = (cJSON **)found->trail->pdata;
    guint at = g_strv_length((char **)found->source->last_match);
    guint below = found->trail->len - 1 - at;
    Decision *decision = g_new(Decision, 1);
    *decision = (Decision){
        .found = found,
        .table = trail[at],
        .tool = below > 0 ? trail[at + 1]->string : "*",
        .pattern = below > 1 ? trail[at + 2]->string : NULL,
    };
    const char *name = at > 1 ? trail[at - 1]->string : NULL;
    if (found->config->format == CONFIG_FRONT_MATTER)
        name = found->file->path;
    decision->owner = name ? g_path_get_basename(name) : g_strdup("");
    decision->owner[strcspn(decision->owner, ".")] = '\0';
    found->entry.kind = kind_of(trail[at + below]);
    return decision;
}

/* What the other decisions mean for one. */
typedef struct {
    gboolean shared;     /* another table that is merged with its own has the tool */
    gboolean collides;   /* and has the pattern too, or one of the two has no patterns */
    gboolean anchored;   /* its own table has the tool for a decision of another kind too */
    gboolean wild_tools; /* some tool's name has a wildcard, so the order of tools counts */
} Neighbours;

static Neighbours look_around(const GPtrArray *decisions, const Decision *own)
{
    Neighbours around = {0};
    ARRAY_EACH (const Decision, other, decisions) {
        if (!g_str_equal(other->owner, own->owner))
            continue;
        around.wild_tools |= strpbrk(other->tool, NOT_LITERAL) != NULL;
        if (!g_str_equal(other->tool, own->tool))
            continue;
        if (other->table == own->table) {
            around.anchored |= other->found->entry.kind != own->found->entry.kind;
            continue;
        }
        around.shared = TRUE;
        around.collides |=
            !own->pattern || !other->pattern || g_str_equal(own->pattern, other->pattern);
    }
    return around;
}

/* The keys that lead to the table. */
static char *name_table(const Decision *decision)
{
    GString *name = g_string_new(NULL);
    for (cJSON **node = (cJSON **)decision->found->trail->pdata; *node != decision->table; node++)
        g_string_append_printf(name, "%s/", node[1]->string ? node[1]->string : "");
    return g_string_free(name, FALSE);
}

static char *spell_order(const Decision *decision, const char *table)
{
    size_t tool_len = strcspn(decision->tool, NOT_LITERAL);
    if (decision->tool[tool_len])
        return g_strdup_printf("%s%.*s", table, (int)tool_len, decision->tool);
    const char *pattern = decision->pattern ? decision->pattern : "";
    /* "git *" also fits "git". */
    return g_strchomp(g_strdup_printf("%s%s/%.*s", table, decision->tool,
                                      (int)strcspn(pattern, NOT_LITERAL), pattern));
}

/* The canonical text, with each decision that stands for many spelled out: "bash": "ask" is the
 * same as "bash": {"*": "ask"}, unless it may replace another table's patterns. */
static char *spell_identity(const Decision *decision, gboolean shared)
{
    const FoundEntry *found = decision->found;
    const cJSON *node = found->trail->pdata[found->trail->len - 1];
    int missing = (node == decision->table) + (!decision->pattern && !shared);
    cJSON *value = json_copy(node);
    for (guint i = found->trail->len - 1 + missing; i > 0; i--) {
        const cJSON *child = i < found->trail->len ? found->trail->pdata[i] : NULL;
        cJSON *outer = cJSON_CreateObject();
        cJSON_AddItemToObject(outer, child && child->string ? child->string : "*", value);
        value = outer;
    }
    g_autoptr(cJSON) document = value;
    return json_print(document);
}

void last_match_judge(const GPtrArray *entries, Arena *arena)
{
    g_autoptr(GPtrArray) decisions = g_ptr_array_new_with_free_func(decision_free);
    ARRAY_EACH (FoundEntry, found, entries) {
        if (found->trail && found->source && found->source->last_match)
            g_ptr_array_add(decisions, decision_new(found));
    }
    ARRAY_EACH (const Decision, decision, decisions) {
        FoundEntry *found = decision->found;
        PolicyEntry *entry = &found->entry;
        Neighbours around = look_around(decisions, decision);
        g_autofree char *table = name_table(decision);
        found->identity = arena_keep(arena, spell_identity(decision, around.shared), g_free);
        entry->order = arena_keep(arena, spell_order(decision, table), g_free);
        /* Another file may change the decision that stands in this place. */
        gboolean holds_place = around.collides || (around.shared && around.wild_tools);
        entry->side = holds_place ? NULL : entry_kind_names[entry->kind];
        gboolean moves_keys = around.collides || (holds_place && !around.anchored);
        gboolean certain = found->source->certain && !moves_keys;
        entry->stricter_added = certain && entry->kind == ENTRY_DENY;
        entry->stricter_removed = certain && entry->kind == ENTRY_ALLOW;
    }
}
