#include "policy/config_join.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/config/formats.h"
#include "policy/config_file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The bytes from `start` to `end` give way to `text`. */
typedef struct {
    gsize start;
    gsize end;
    char *text;
} Edit;

typedef struct {
    const ConfigFile *file;
    JoinSide side;
    gboolean in_lines;
    GPtrArray *edits; /* of Edit */
    const char *clash;
} Join;

static void edit_free(gpointer data)
{
    Edit *edit = data;
    g_free(edit->text);
    g_free(edit);
}

static void add_edit(Join *join, gsize start, gsize end, char *text /* taken */)
{
    Edit *edit = g_new(Edit, 1);
    edit->start = start;
    edit->end = end;
    edit->text = text;
    g_ptr_array_add(join->edits, edit);
}

static const ConfigSpan *span_of(const Join *join, const cJSON *node)
{
    return g_hash_table_lookup(join->file->spans, node);
}

/* What goes after the comma between two children: the line break and indent of the first child. */
static char *find_gap(const Join *join, const cJSON *parent)
{
    if (!join->in_lines || !parent->child)
        return g_strdup(join->in_lines ? " " : "");
    g_autofree char *before = g_strndup(join->file->text->str, span_of(join, parent->child)->start);
    char *gap = pattern_capture("(\\r?\\n[ \\t]*)\\z", before);
    return gap ? gap : g_strdup(" ");
}

static void append_child(GString *out, const cJSON *child, const char *gap)
{
    if (out->len > 0)
        g_string_append_printf(out, ",%s", gap);
    if (child->string) {
        json_append_text(out, child->string, strlen(child->string));
        g_string_append(out, *gap ? ": " : ":");
    }
    g_autofree char *value = strchr(gap, '\n') ? json_print_pretty(child) : json_print(child);
    g_autoptr(GString) indented = g_string_new(value);
    g_string_replace(indented, "\n", gap, 0);
    g_string_append(out, indented->str);
}

static void insert_children(Join *join, const cJSON *parent, const char *children, const char *gap)
{
    if (!parent->child) {
        gsize closer = span_of(join, parent)->end - 1;
        add_edit(join, closer, closer, g_strdup(children));
    } else if (join->side == JOIN_UNDER && join->in_lines &&
               g_strcmp0(parent->child->string, "*") == 0) {
        gsize end = span_of(join, parent->child)->end;
        add_edit(join, end, end, g_strconcat(",", gap, children, NULL));
    } else if (join->side == JOIN_UNDER) {
        gsize start = span_of(join, parent->child)->start;
        add_edit(join, start, start, g_strconcat(children, ",", gap, NULL));
    } else {
        gsize end = 0;
        JSON_EACH (child, parent)
            end = MAX(end, span_of(join, child)->end);
        add_edit(join, end, end, g_strconcat(",", gap, children, NULL));
    }
}

static gboolean have_one_type(const cJSON *own, const cJSON *added)
{
    return cJSON_IsBool(own) ? cJSON_IsBool(added) : (own->type & 0xff) == (added->type & 0xff);
}

static void replace_member(Join *join, const cJSON *own, const cJSON *value, const char *gap)
{
    g_autoptr(cJSON) holder = cJSON_CreateObject();
    json_set(holder, own->string, json_copy(value));
    GString *member = g_string_new(NULL);
    append_child(member, holder->child, gap);
    const ConfigSpan *span = span_of(join, own);
    add_edit(join, span->start, span->end, g_string_free(member, FALSE));
}

static void join_children(Join *join, const cJSON *parent, const cJSON *addition)
{
    g_autofree char *gap = find_gap(join, parent);
    g_autoptr(GString) fresh = g_string_new(NULL);
    JSON_EACH (added, addition) {
        const cJSON *own = cJSON_IsObject(parent) ? json_member(parent, added->string) : NULL;
        if (!own) {
            append_child(fresh, added, gap);
        } else if (join->in_lines && json_is(own, "", "ask") && cJSON_IsObject(added)) {
            g_autoptr(cJSON) patterns = cJSON_CreateObject();
            json_set(patterns, "*", json_copy(own));
            json_merge(patterns, added);
            replace_member(join, own, patterns, gap);
        } else if (!have_one_type(own, added)) {
            join->clash = added->string;
        } else if (cJSON_IsObject(own) || cJSON_IsArray(own)) {
            join_children(join, own, added);
        } else if (join->side == JOIN_OVER) {
            replace_member(join, own, added, gap);
        }
    }
    if (fresh->len > 0)
        insert_children(join, parent, fresh->str, gap);
}

static int compare_latest_first(gconstpointer left, gconstpointer right)
{
    gsize first = (*(const Edit *const *)left)->start;
    gsize second = (*(const Edit *const *)right)->start;
    return (first < second) - (first > second);
}

static char *join_text(const char *text, const cJSON *addition, Join join, const char **clash)
{
    const char *mark = g_str_has_prefix(text, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    /* As an item of a list, the outermost object has a span like any other. */
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_printf(list, "[%s\n]", text + strlen(mark));
    g_autoptr(ConfigFile) file = config_file_parse("", list->str, list->len, CONFIG_JSONC, NULL);
    const cJSON *object = file ? file->root->child : NULL;
    if (!object || !cJSON_IsObject(object) || object->next)
        return NULL;
    g_autoptr(GPtrArray) edits = g_ptr_array_new_with_free_func(edit_free);
    join.file = file;
    join.edits = edits;
    join_children(&join, object, addition);
    g_ptr_array_sort(edits, compare_latest_first);
    ARRAY_EACH (const Edit, edit, edits) {
        g_string_erase(list, (gssize)edit->start, (gssize)(edit->end - edit->start));
        g_string_insert(list, (gssize)edit->start, edit->text);
    }
    if (clash)
        *clash = join.clash;
    g_string_truncate(list, list->len - strlen("\n]"));
    return g_strconcat(mark, list->str + strlen("["), NULL);
}

char *config_join(const char *text, const cJSON *addition, JoinSide side, const char **clash)
{
    return join_text(text, addition, (Join){.side = side}, clash);
}

char *config_join_in_lines(const char *text, const cJSON *addition, JoinSide side)
{
    const char *clash = NULL;
    g_autofree char *joined =
        join_text(text, addition, (Join){.side = side, .in_lines = TRUE}, &clash);
    return clash ? NULL : g_steal_pointer(&joined);
}
