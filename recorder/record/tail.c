#include "recorder/record/tail.h"

#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

struct Tail {
    char *pattern;
    GHashTable *offsets; /* path to how much of it has been read */
};

/* Returns the offset after the last whole line. */
static gsize read_lines(const char *path, gsize offset, cJSON *records)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return offset;
    fseeko(file, (off_t)offset, SEEK_SET);
    g_autofree char *line = NULL;
    size_t size = 0;
    for (ssize_t len; (len = getline(&line, &size, file)) > 0 && line[len - 1] == '\n';) {
        cJSON_AddItemToArray(records, json_parse(line, len));
        offset += len;
    }
    fclose(file);
    return offset;
}

/* With no `records`, it only notes where each file ends. */
static void advance(Tail *tail, cJSON *records)
{
    glob_t found = {0};
    glob(tail->pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        gsize offset = GPOINTER_TO_SIZE(g_hash_table_lookup(tail->offsets, path));
        struct stat info;
        if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || (gsize)info.st_size == offset)
            continue;
        gboolean grew = records && (gsize)info.st_size > offset;
        offset = grew ? read_lines(path, offset, records) : (gsize)info.st_size;
        g_hash_table_insert(tail->offsets, g_strdup(path), GSIZE_TO_POINTER(offset));
    }
    globfree(&found);
}

Tail *tail_new(const char *pattern)
{
    Tail *tail = g_new0(Tail, 1);
    tail->pattern = g_strdup(pattern);
    tail->offsets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    advance(tail, NULL);
    return tail;
}

void tail_free(Tail *tail)
{
    if (!tail)
        return;
    g_free(tail->pattern);
    g_hash_table_unref(tail->offsets);
    g_free(tail);
}

cJSON *tail_read(Tail *tail)
{
    cJSON *records = cJSON_CreateArray();
    advance(tail, records);
    return records;
}
