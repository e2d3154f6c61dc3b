/* A YAML file, checked against a schema and held as JSON that remembers where each value stood.
 * Failures are ERROR_INPUT and begin with file:line:column. */
#pragma once

#include "base/json.h"
#include "base/schema.h"

#define DOCUMENT_MAX_BYTES (16 << 20)
#define DOCUMENT_MAX_DEPTH 64
/* Both are counted with aliases expanded. */
#define DOCUMENT_MAX_VALUES 500000
#define DOCUMENT_MAX_TEXT_BYTES (64 << 20)

typedef struct {
    char *name; /* the path, as it was given */
    cJSON *root;
    GHashTable *marks; /* private */
} Document;

Document *document_load(const char *path, const Schema *schema, GError **error);
Document *document_parse(const char *name, const char *text, size_t len, const Schema *schema,
                         GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* For the checks that a schema cannot make: blames `value`, a node under `root`. Returns FALSE. */
gboolean document_fail(const Document *document, const cJSON *value, GError **error,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Where a value under `root` stands, with its key. The places count characters, from 0. */
typedef struct {
    guint line; /* from 1 */
    size_t start;
    size_t end;
    guint last_line; /* that of `end` */
} DocumentExtent;

DocumentExtent document_extent(const Document *document, const cJSON *value);

/* Reads a file that a user named, of at most DOCUMENT_MAX_BYTES. A NUL follows the bytes. */
GBytes *document_read_file(const char *path, GError **error);
