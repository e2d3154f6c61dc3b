/* What policy/config_file.c asks of each format. Private to the two. */
#pragma once

#include "base/json.h"

#define CONFIG_MAX_DEPTH 100

/* The bytes of a node, with its key. Those of a TOML table are its header, if it has one. */
typedef struct ConfigSpan {
    guint line;
    gsize start;
    gsize name; /* where the last name of a dotted key starts; else `start` */
    gsize end;
    struct ConfigSpan *earlier; /* of the same key, whose value this one replaced */
} ConfigSpan;

typedef struct {
    const char *text; /* past any byte order mark; it holds no NUL, and one follows it */
    gsize len;
    GHashTable *spans; /* from a node to its ConfigSpan */
    char *program;
    guint fault_line;
    char *fault;
} ConfigReading;

ConfigSpan *config_reading_mark(ConfigReading *reading, const cJSON *node, guint line, gsize start,
                                gsize end);
/* Returns NULL. */
cJSON *config_reading_fail(ConfigReading *reading, guint line, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Of gsize: where each character of the text starts, and then its end. */
GArray *config_reading_offsets(const ConfigReading *reading);

/* Each gives NULL after config_reading_fail. */
cJSON *config_read_json(ConfigReading *reading, gboolean comments, gboolean trailing_commas);
cJSON *config_read_toml(ConfigReading *reading);
cJSON *config_read_front_matter(ConfigReading *reading);
cJSON *config_read_starlark(ConfigReading *reading);

/* How much of a Markdown file is YAML, with the line that opens it. */
gsize config_front_matter_len(const char *text);

char *config_print_toml(const cJSON *root);
/* `original` is the text of a Markdown file. */
char *config_print_front_matter(const cJSON *root, const char *original);
char *config_print_starlark(const cJSON *root);
