/* libyaml gives a graph of untyped scalars. Walking it beside the schema types each value, so that
 * `version: 1.10` stays text, and covers what libyaml leaves to its caller: repeated keys, merge
 * keys, and aliases that loop or explode. */
#include "base/document.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "base/array.h"
#include "base/error.h"
#include "base/text.h"

#define TAG_ADVICE "YAML drops a leading ! as a tag; put quotes around the value"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_document_t, yaml_document_delete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

typedef struct {
    Document *document;
    yaml_document_t *yaml;
    guint depth;
    guint values;
    size_t text_bytes;
    GError **error;
} Loader;

typedef struct {
    yaml_mark_t start;
    yaml_mark_t key; /* `start`, if it has no key */
    yaml_mark_t end;
} Marks;

static const char *const null_words[] = {"", "~", "null", "Null", "NULL", NULL};
static const char *const true_words[] = {"true", "True", "TRUE", NULL};
static const char *const false_words[] = {"false", "False", "FALSE", NULL};

static void set_error_at(const Document *document, yaml_mark_t mark, GError **error,
                         const char *message)
{
    error_set(error, ERROR_INPUT, "%s:%zu:%zu: %s", document->name, mark.line + 1, mark.column + 1,
              message);
}

G_GNUC_PRINTF(3, 4)
static cJSON *fail_at(Loader *loader, yaml_mark_t mark, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    set_error_at(loader->document, mark, loader->error, message);
    return NULL;
}

gboolean document_fail(const Document *document, const cJSON *value, GError **error,
                       const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    const Marks *marks = g_hash_table_lookup(document->marks, value);
    set_error_at(document, marks ? marks->start : (yaml_mark_t){0}, error, message);
    return FALSE;
}

DocumentExtent document_extent(const Document *document, const cJSON *value)
{
    const Marks *marks = g_hash_table_lookup(document->marks, value);
    return (DocumentExtent){marks->key.line + 1, marks->key.index, marks->end.index,
                            marks->end.line + 1};
}

static const char *scalar_text(const yaml_node_t *node)
{
    return (const char *)node->data.scalar.value;
}

static gboolean is_plain(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static gboolean is_block(const yaml_node_t *node)
{
    if (node->type == YAML_MAPPING_NODE)
        return node->data.mapping.style == YAML_BLOCK_MAPPING_STYLE;
    return node->type == YAML_SEQUENCE_NODE &&
           node->data.sequence.style == YAML_BLOCK_SEQUENCE_STYLE;
}

static gboolean is_word(const yaml_node_t *node, const char *const *words)
{
    return is_plain(node) && g_strv_contains(words, scalar_text(node));
}

static yaml_node_type_t shape_of(const Schema *schema)
{
    if (schema->kind == SCHEMA_LIST)
        return YAML_SEQUENCE_NODE;
    if (schema->kind == SCHEMA_MAP || schema->kind == SCHEMA_RECORD)
        return YAML_MAPPING_NODE;
    return YAML_SCALAR_NODE;
}

static cJSON *fail_shape(Loader *loader, const yaml_node_t *node, const Schema *schema)
{
    static const char *const names[] = {
        [YAML_SCALAR_NODE] = "a single value",
        [YAML_SEQUENCE_NODE] = "a list",
        [YAML_MAPPING_NODE] = "a mapping (key: value)",
    };
    static const char *const hints[] = {
        [YAML_SCALAR_NODE] = "; put quotes around text that holds \": \" or starts with { or [",
        [YAML_SEQUENCE_NODE] = "; write [a, b], or start each item with \"- \"",
        [YAML_MAPPING_NODE] = "",
    };
    yaml_node_type_t wanted = shape_of(schema);
    return fail_at(loader, node->start_mark, "expected %s, found %s%s", names[wanted],
                   names[node->type], hints[wanted]);
}

static cJSON *load_text(Loader *loader, const yaml_node_t *node, const Schema *schema)
{
    const char *text = scalar_text(node);
    if (schema->choices && !g_strv_contains(schema->choices, text)) {
        g_autofree char *hint = text_suggest(text, schema->choices);
        return fail_at(loader, node->start_mark, "unknown value \"%s\" (%s)", text, hint);
    }
    if (schema->kind == SCHEMA_PATTERN) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(GRegex) regex = g_regex_new(text, G_REGEX_RAW, 0, &problem);
        if (!regex)
            return fail_at(loader, node->start_mark, "%s", problem->message);
    }
    return cJSON_CreateString(text);
}

static cJSON *load_any_scalar(const yaml_node_t *node)
{
    if (is_word(node, null_words))
        return cJSON_CreateNull();
    if (is_word(node, true_words) || is_word(node, false_words))
        return cJSON_CreateBool(is_word(node, true_words));
    const char *text = scalar_text(node);
    g_autoptr(cJSON) number = is_plain(node) ? json_parse(text, strlen(text)) : NULL;
    if (number && cJSON_IsNumber(number) && number->valuestring)
        return g_steal_pointer(&number);
    return cJSON_CreateString(text);
}

static cJSON *load_scalar(Loader *loader, const yaml_node_t *node, const Schema *schema)
{
    const char *text = scalar_text(node);
    gint64 number = 0;
    if (strlen(text) != node->data.scalar.length)
        return fail_at(loader, node->start_mark, "text cannot hold a NUL character");
    switch (schema->kind) {
    case SCHEMA_ANY:
        return load_any_scalar(node);
    case SCHEMA_BOOL:
        if (g_ascii_strcasecmp(text, "true") != 0 && g_ascii_strcasecmp(text, "false") != 0)
            return fail_at(loader, node->start_mark, "expected true or false, found \"%s\"", text);
        return cJSON_CreateBool(g_ascii_tolower(*text) == 't');
    case SCHEMA_INT:
        if (g_ascii_string_to_signed(text, 10, schema->min, schema->max, &number, NULL))
            return cJSON_CreateNumber((double)number);
        if (schema == &schema_format)
            return fail_at(loader, node->start_mark,
                           "this release reads format %lld, not \"%s\"; upgrade Gatepost",
                           (long long)schema->max, text);
        return fail_at(loader, node->start_mark,
                       "expected a whole number from %lld to %lld, found \"%s\"",
                       (long long)schema->min, (long long)schema->max, text);
    default:
        return load_text(loader, node, schema);
    }
}

static cJSON *load_value(Loader *loader, int index, const Schema *schema);

static cJSON *load_list(Loader *loader, const yaml_node_t *node, const Schema *item_schema)
{
    g_autoptr(cJSON) list = cJSON_CreateArray();
    for (yaml_node_item_t *index = node->data.sequence.items.start;
         index < node->data.sequence.items.top; index++) {
        cJSON *item = load_value(loader, *index, item_schema);
        if (!item)
            return NULL;
        cJSON_AddItemToArray(list, item);
    }
    return g_steal_pointer(&list);
}

static const Schema *member_schema(Loader *loader, const yaml_node_t *key, const Schema *schema)
{
    if (schema->kind != SCHEMA_RECORD)
        return schema->item ? schema->item : &schema_any;
    g_autoptr(GPtrArray) fields = schema_fields(schema);
    g_autofree const char **names = g_new0(const char *, fields->len + 1);
    ARRAY_EACH (const SchemaField, field, fields) {
        if (strcmp(field->name, scalar_text(key)) == 0)
            return field->schema;
        names[field_at] = field->name;
    }
    g_autofree char *hint = text_suggest(scalar_text(key), names);
    fail_at(loader, key->start_mark, "unknown key \"%s\" (%s)", scalar_text(key), hint);
    return NULL;
}

static gboolean within_limits(Loader *loader, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE)
        loader->text_bytes += node->data.scalar.length;
    if (loader->depth > DOCUMENT_MAX_DEPTH)
        fail_at(loader, node->start_mark, "nested more than %d deep, or an alias holds itself",
                DOCUMENT_MAX_DEPTH);
    else if (++loader->values > DOCUMENT_MAX_VALUES || loader->text_bytes > DOCUMENT_MAX_TEXT_BYTES)
        fail_at(loader, node->start_mark,
                "more than %d values or %d MiB of text, with aliases expanded", DOCUMENT_MAX_VALUES,
                DOCUMENT_MAX_TEXT_BYTES >> 20);
    else
        return TRUE;
    return FALSE;
}

/* The members of one mapping, its merge keys (<<) included. */
typedef struct {
    cJSON *object;
    const Schema *schema;
    GHashTable *owners; /* key to the mapping node that gave it */
} Members;

static gboolean load_member(Loader *loader, Members *members, const yaml_node_t *mapping,
                            const yaml_node_t *key, int value_index)
{
    if (key->type != YAML_SCALAR_NODE) {
        fail_at(loader, key->start_mark, "a key must be text; put quotes around {{…}}");
        return FALSE;
    }
    if (!within_limits(loader, key))
        return FALSE;
    const yaml_node_t *owner = g_hash_table_lookup(members->owners, scalar_text(key));
    if (owner == mapping) {
        fail_at(loader, key->start_mark, "\"%s\" is given twice; remove one", scalar_text(key));
        return FALSE;
    }
    if (owner)
        return TRUE;
    g_hash_table_insert(members->owners, (gpointer)scalar_text(key), (gpointer)mapping);
    const Schema *schema = member_schema(loader, key, members->schema);
    cJSON *value = schema ? load_value(loader, value_index, schema) : NULL;
    if (!value)
        return FALSE;
    Marks *marks = g_hash_table_lookup(loader->document->marks, value);
    marks->key = key->start_mark;
    return cJSON_AddItemToObject(members->object, scalar_text(key), value);
}

static gboolean load_members(Loader *loader, Members *members, const yaml_node_t *node);

static gboolean load_merged(Loader *loader, Members *members, int index)
{
    const yaml_node_t *node = yaml_document_get_node(loader->yaml, index);
    loader->depth++;
    gboolean loaded = within_limits(loader, node);
    if (loaded && node->type == YAML_SEQUENCE_NODE) {
        for (yaml_node_item_t *item = node->data.sequence.items.start;
             loaded && item < node->data.sequence.items.top; item++)
            loaded = load_merged(loader, members, *item);
    } else if (loaded && node->type == YAML_MAPPING_NODE) {
        loaded = load_members(loader, members, node);
    } else if (loaded) {
        fail_at(loader, node->start_mark, "<< needs a mapping, such as an alias of one");
        loaded = FALSE;
    }
    loader->depth--;
    return loaded;
}

/* A mapping's own keys go first, so that they win over merged ones. */
static gboolean load_members(Loader *loader, Members *members, const yaml_node_t *node)
{
    int merged = 0;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(loader->yaml, pair->key);
        if (!merged && is_plain(key) && strcmp(scalar_text(key), "<<") == 0)
            merged = pair->value;
        else if (!load_member(loader, members, node, key, pair->value))
            return FALSE;
    }
    return !merged || load_merged(loader, members, merged);
}

static cJSON *load_mapping(Loader *loader, const yaml_node_t *node, const Schema *schema)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    Members members = {.object = object, .schema = schema, .owners = owners};
    if (node->type == YAML_MAPPING_NODE && !load_members(loader, &members, node))
        return NULL;
    g_autoptr(GPtrArray) fields = schema->kind == SCHEMA_RECORD ? schema_fields(schema) : NULL;
    ARRAY_EACH (const SchemaField, field, fields) {
        if (field->required && !json_member(object, field->name))
            return fail_at(loader, node->start_mark, "\"%s\" is missing: %s", field->name,
                           field->about);
    }
    return g_steal_pointer(&object);
}

static cJSON *load_node(Loader *loader, const yaml_node_t *node, const Schema *schema)
{
    while (schema->kind == SCHEMA_EITHER)
        schema = shape_of(schema->other) == node->type ? schema->other : schema->item;
    yaml_node_type_t shape = schema->kind == SCHEMA_ANY ? node->type : shape_of(schema);
    /* `args:` with nothing after it is an empty list, as people mean it. */
    if (shape != node->type && !is_word(node, null_words))
        return fail_shape(loader, node, schema);
    if (shape == YAML_SCALAR_NODE)
        return load_scalar(loader, node, schema);
    if (shape == YAML_MAPPING_NODE)
        return load_mapping(loader, node, schema);
    if (node->type != YAML_SEQUENCE_NODE)
        return cJSON_CreateArray();
    return load_list(loader, node, schema->item ? schema->item : &schema_any);
}

static cJSON *load_value(Loader *loader, int index, const Schema *schema)
{
    const yaml_node_t *node = yaml_document_get_node(loader->yaml, index);
    loader->depth++;
    cJSON *value = within_limits(loader, node) ? load_node(loader, node, schema) : NULL;
    loader->depth--;
    if (!value)
        return NULL;
    Marks marks = {.start = node->start_mark, .key = node->start_mark, .end = node->end_mark};
    /* libyaml ends a block where the next one starts, past any comments. */
    if (value->child && is_block(node))
        marks.end =
            ((Marks *)g_hash_table_lookup(loader->document->marks, value->child->prev))->end;
    g_hash_table_insert(loader->document->marks, value, g_memdup2(&marks, sizeof marks));
    return value;
}

/* The parser often stumbles some lines after one of these. */
static const char *guess_cure(const char *text, size_t len)
{
    static const struct {
        const char *sign;
        const char *cure;
    } slips[] = {
        {": {{", "check the quotes: a value that starts with a {{placeholder}} needs them"},
        {"\xc2\xa0", "check the indentation, and replace each no-break space with a plain one"},
        {"```", "check the indentation, and that no Markdown fence is around it"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        if (memmem(text, len, slips[i].sign, strlen(slips[i].sign)))
            return slips[i].cure;
    }
    return "check the indentation and the quotes";
}

static gboolean fail_syntax(Loader *loader, const yaml_parser_t *parser, const char *text,
                            size_t len)
{
    if (parser->context && g_str_has_suffix(parser->context, " a tag")) {
        fail_at(loader, parser->context_mark, TAG_ADVICE);
        return FALSE;
    }
    if (parser->error != YAML_READER_ERROR) {
        fail_at(loader, parser->problem_mark, "%s%s%s; %s", parser->problem,
                parser->context ? " " : "", parser->context ? parser->context : "",
                *parser->buffer.pointer == '\t' ? "indent with spaces, not tabs"
                                                : guess_cure(text, len));
        return FALSE;
    }
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < parser->problem_offset; i++) {
        mark.line += text[i] == '\n';
        mark.column = text[i] == '\n' ? 0 : mark.column + 1;
    }
    fail_at(loader, mark, "%s; save the file as UTF-8 text", parser->problem);
    return FALSE;
}

/* YAML takes the ! of `! test -e f` for a tag, and leaves it out of the text. Its own tags, such as
 * !!str, are meant as such. */
static gboolean has_stray_tag(const yaml_event_t *event)
{
    const yaml_char_t *tag = NULL;
    if (event->type == YAML_SCALAR_EVENT)
        tag = event->data.scalar.tag;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        tag = event->data.sequence_start.tag;
    else if (event->type == YAML_MAPPING_START_EVENT)
        tag = event->data.mapping_start.tag;
    return tag && !g_regex_match_simple("\\Atag:yaml.org,2002:(str|int|float|bool|null|seq|map)\\z",
                                        (const char *)tag, G_REGEX_RAW, 0);
}

/* A pass over the events first: libyaml takes quadratic time to load deep nesting, and loads only
 * the first of several documents. */
static gboolean check_stream(Loader *loader, const char *text, size_t len, const Schema *schema)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)text, len);
    int depth = 0;
    guint values = 0;
    guint documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event))
            return fail_syntax(loader, &parser, text, len);
        type = event.type;
        yaml_mark_t mark = event.start_mark;
        gboolean opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        gboolean holds = opens || (type == YAML_SCALAR_EVENT && event.data.scalar.length > 0);
        /* A file with no schema is another program's, which may have a use for tags. */
        gboolean is_tagged = schema != &schema_any && has_stray_tag(&event);
        yaml_event_delete(&event);
        documents += depth == 0 && holds;
        depth += opens - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
        values += holds;
        if (documents > 1)
            fail_at(loader, mark, "a second document starts here; give each its own file");
        else if (is_tagged)
            fail_at(loader, mark, TAG_ADVICE);
        else if (depth > DOCUMENT_MAX_DEPTH)
            fail_at(loader, mark, "nested more than %d deep", DOCUMENT_MAX_DEPTH);
        else if (values > DOCUMENT_MAX_VALUES)
            fail_at(loader, mark, "more than %d values", DOCUMENT_MAX_VALUES);
        else
            continue;
        return FALSE;
    }
    return TRUE;
}

static cJSON *load_root(Loader *loader, const char *text, size_t len, const Schema *schema)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const guchar *)text, len);
    if (!yaml_parser_load(&parser, loader->yaml)) {
        fail_syntax(loader, &parser, text, len);
        return NULL;
    }
    if (!yaml_document_get_root_node(loader->yaml))
        return fail_at(loader, (yaml_mark_t){0}, "the file is empty");
    return load_value(loader, 1, schema);
}

Document *document_parse(const char *name, const char *text, size_t len, const Schema *schema,
                         GError **error)
{
    g_autoptr(Document) document = g_new0(Document, 1);
    document->name = g_strdup(name);
    document->marks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(yaml_document_t) yaml = {0};
    Loader loader = {.document = document, .yaml = &yaml, .error = error};
    if (!check_stream(&loader, text, len, schema))
        return NULL;
    document->root = load_root(&loader, text, len, schema);
    return document->root ? g_steal_pointer(&document) : NULL;
}

GBytes *document_read_file(const char *path, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    g_autofree char *text = g_malloc(DOCUMENT_MAX_BYTES + 1);
    size_t len = file ? fread(text, 1, DOCUMENT_MAX_BYTES + 1, file) : 0;
    if (!file || ferror(file)) {
        error_set_errno(error, ERROR_INPUT, "cannot read %s", path);
        return NULL;
    }
    if (len > DOCUMENT_MAX_BYTES) {
        error_set(error, ERROR_INPUT, "%s is larger than the limit of %d MiB", path,
                  DOCUMENT_MAX_BYTES >> 20);
        return NULL;
    }
    text[len] = '\0';
    return g_bytes_new_take(g_realloc(g_steal_pointer(&text), len + 1), len);
}

Document *document_load(const char *path, const Schema *schema, GError **error)
{
    g_autoptr(GBytes) bytes = document_read_file(path, error);
    if (!bytes)
        return NULL;
    return document_parse(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), schema,
                          error);
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_free(document->name);
    cJSON_Delete(document->root);
    g_hash_table_unref(document->marks);
    g_free(document);
}
