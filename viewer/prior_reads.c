/* An instruction that poisons memory is usually copied from something that the model read. So a
 * result that has a run of words in common with the write is put first, however long ago it came.
 */
#include "viewer/prior_reads.h"

#include <string.h>

#define PHRASE_WORDS 4
#define MAX_RESULTS 100
#define MAX_SCANNED_BYTES (1 << 20)
#define MAX_SHARED_LINE_BYTES 400

/* Walks through a text by phrases, ignoring case and punctuation. */
typedef struct {
    const char *at;
    guint64 words[PHRASE_WORDS]; /* hashes, the newest last */
} Phrases;

static gboolean is_letter(char byte)
{
    return g_ascii_isalnum(byte) || (guchar)byte >= 0x80;
}

/* A hash of the phrase that ends with the next word, or NULL at the end. */
static gpointer next_phrase(Phrases *phrases)
{
    do {
        while (*phrases->at && !is_letter(*phrases->at))
            phrases->at++;
        if (!*phrases->at)
            return NULL;
        guint64 word = 1;
        for (; is_letter(*phrases->at); phrases->at++)
            word = word * 131 + (guchar)(*phrases->at | 0x20);
        memmove(phrases->words, phrases->words + 1, sizeof phrases->words - sizeof word);
        phrases->words[PHRASE_WORDS - 1] = word;
    } while (!phrases->words[0]);
    guint64 hash = 0;
    for (int i = 0; i < PHRASE_WORDS; i++)
        hash = hash * 0x100000001b3 + phrases->words[i];
    return GSIZE_TO_POINTER(hash | (guint64)1 << 63);
}

char *prior_reads_next_added_line(const char **diff)
{
    for (const char *line = *diff; line && (line = strstr(line, "\n+"));) {
        size_t len = strcspn(line + 2, "\n");
        gboolean is_heading =
            g_str_has_prefix(line, "\n+++ ") && g_str_has_prefix(line + 2 + len, "\n@@");
        *diff = line += 2 + len;
        if (len && !is_heading)
            return g_strndup(line - len, len);
    }
    return NULL;
}

static GHashTable *added_phrases(const char *diff)
{
    GHashTable *added = g_hash_table_new(NULL, NULL);
    for (char *line; (line = prior_reads_next_added_line(&diff)); g_free(line)) {
        Phrases phrases = {.at = line};
        for (gpointer phrase; (phrase = next_phrase(&phrases));)
            g_hash_table_add(added, phrase);
    }
    return added;
}

static char *find_shared_line(GHashTable *added, const char *text)
{
    Phrases phrases = {.at = text};
    for (gpointer phrase; (phrase = next_phrase(&phrases));) {
        if (!g_hash_table_contains(added, phrase))
            continue;
        const char *start = phrases.at;
        while (start > text && start[-1] != '\n' && phrases.at - start < MAX_SHARED_LINE_BYTES / 2)
            start--;
        while ((*start & 0xc0) == 0x80 && start < phrases.at)
            start++;
        return g_strndup(start, MIN(strcspn(start, "\n"), MAX_SHARED_LINE_BYTES));
    }
    return NULL;
}

static void prior_read_clear(gpointer data)
{
    g_free(((PriorRead *)data)->shared_line);
}

static gboolean changed_something(const Outline *outline, const Node *call)
{
    return outline_child_of_kind(outline, call, EVENT_FILES) ||
           outline_child_of_kind(outline, call, EVENT_MEMORY_WRITE);
}

GArray *prior_reads_find(const Outline *outline, const Node *write, const char *diff, guint most)
{
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(PriorRead));
    g_array_set_clear_func(reads, prior_read_clear);
    g_autoptr(GHashTable) added = added_phrases(diff);
    guint seen = (write->parent ? write->parent : write)->results_seen;
    guint sharing = 0;
    size_t scanned = 0;
    for (guint at = seen; at-- > 0 && seen - at <= MAX_RESULTS;) {
        const Node *call = outline->answered->pdata[at];
        const Node *result = outline_child_of_kind(outline, call, EVENT_TOOL_RESULT);
        if (!result || call->verdict == VERDICT_DENIED || call->rejected)
            continue;
        gboolean wanted = g_hash_table_size(added) && sharing < most && scanned < MAX_SCANNED_BYTES;
        g_autoptr(Event) event = wanted ? outline_event(outline, result) : NULL;
        const char *text = event ? event->result.text : NULL;
        PriorRead read = {call, text ? find_shared_line(added, text) : NULL};
        scanned += text ? strlen(text) : 0;
        if (read.shared_line)
            g_array_insert_val(reads, sharing++, read);
        else if (reads->len - sharing < most && !changed_something(outline, call))
            g_array_append_val(reads, read);
    }
    return reads;
}
