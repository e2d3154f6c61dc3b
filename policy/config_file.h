/* The one reader of the settings files that users write for a harness. Each format is read to a
 * JSON tree that remembers where its nodes stood. CRLF makes no difference, nor does a byte order
 * mark, but in Starlark. In JSON a repeated key keeps its first place and takes its last value, as
 * in JavaScript. */
#pragma once

#include "base/json.h"
#include "profile/config_format.h"

typedef struct {
    ConfigFormat format;
    /* Never NULL. It is an empty object for a blank file, or Markdown with no front matter.
     * TOML's dates, inf and nan are raw nodes (cJSON_IsRaw) that hold their text in quotes.
     * Starlark is {"FUNCTION": [{"0": POSITIONAL, "NAME": KEYWORD}]}, an item for each call. */
    cJSON *root;
    /* Of Starlark that is more than calls with literal arguments: its words, without comments and
     * layout. Then `root` is empty. NULL for any other file. */
    char *program;
    GString *text;     /* as it was given */
    GHashTable *spans; /* private */
} ConfigFile;

/* Why a text cannot be read. */
typedef struct {
    guint line; /* from 1 */
    char *cause;
} ConfigFault;

/* By the end of a file's name; CONFIG_NONE if that says nothing. Any JSON is CONFIG_JSONC. */
ConfigFormat config_format_of(const char *path);

/* A failure is an ERROR_INPUT that begins with `name` and the line. */
ConfigFile *config_file_parse(const char *name, const char *text, size_t len, ConfigFormat format,
                              GError **error);
/* The same, with the failure in parts. The caller frees its `cause`. */
ConfigFile *config_file_try(const char *text, size_t len, ConfigFormat format, ConfigFault *fault);
void config_file_free(ConfigFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigFile, config_file_free)

/* Where a node under `root` starts, with its key. 0 for any other node. */
guint config_file_line(const ConfigFile *file, const cJSON *node);
/* How a node under `root` is written, with its key. Of a TOML table, only the header. */
char *config_file_source(const ConfigFile *file, const cJSON *node);

/* The file's text without `nodes` (of cJSON, under `root`). Every other line keeps its number, and
 * the comments stay. */
char *config_file_without(const ConfigFile *file, const GPtrArray *nodes);

/* The same, with `member` replaced by one with a plain `key` and the value `text`. In TOML,
 * `member` is no table with a header. */
char *config_file_with(const ConfigFile *file, const cJSON *member, const char *key,
                       const char *text);
/* The same, with only the marks and line breaks left of each comment. */
char *config_file_without_comments(const ConfigFile *file);

/* The text of a file that holds `root`. Keys keep their order, but comments are lost. `original`
 * may be NULL; it gives the Markdown that follows front matter. */
char *config_file_print(ConfigFormat format, const cJSON *root, const ConfigFile *original);
