/* The inner loop only looks three bytes up in a table of cues,
 * and the rules run where one stands.
 *
 * The scan is linear because few rules read any one byte. Cues inside what was found are passed
 * over. In a run of text with no blank or quote, only the first cues may read far. A rule that
 * reads beyond its run stops after a fixed length, or where its own cue comes again. */
#include "trace/credential_scan.h"

#define CUE_BITS 15
#define BLOCK_LEN 512
#define FAR_CUES_PER_RUN 12
/* A value is told by its start, but a token or a login only by its length or its end. */
#define NAME_WINDOW_LEN 40
#define SHAPE_WINDOW_LEN 160

struct CredentialScanner {
    guint8 cues[1 << CUE_BITS]; /* of Cue, by cue_slot */
};

/* Text with no blank or quote, from its first cue on. */
typedef struct {
    size_t end;
    size_t last_cue;
    guint cues;
} TextRun;

/* Reads four bytes, of which the shift in the multiplier drops the last. */
static inline guint cue_slot(const char *at)
{
    guint32 bytes;
    memcpy(&bytes, at, sizeof bytes);
    return ((GUINT32_FROM_LE(bytes) | 0x202020) * (0x9e3779b1U << 8)) >> (32 - CUE_BITS);
}

static void add_cue(const char *bytes, Cue cue, void *data)
{
    CredentialScanner *scanner = data;
    scanner->cues[cue_slot(bytes)] |= cue;
}

CredentialScanner *credential_scanner_new(void)
{
    CredentialScanner *scanner = g_new0(CredentialScanner, 1);
    credential_each_token_cue(add_cue, scanner);
    credential_each_shape_cue(add_cue, scanner);
    credential_each_name_cue(add_cue, scanner);
    credential_each_command_cue(add_cue, scanner);
    return scanner;
}

static void apply_rules(Slice text, gboolean is_cut, size_t at, guint cues, GArray *found)
{
    if (cues & CUE_TOKEN)
        credential_by_token(text, at, found);
    if (cues & CUE_SHAPE)
        credential_by_shape(text, at, found);
    if (cues & CUE_NAME)
        credential_by_name(text, is_cut, at, found);
    if (cues & CUE_COMMAND)
        credential_by_command(text, at, found);
}

/* The window doubles for as long as a credential fills it. That one stays the last found, even if
 * a wider window shows less, so that the cues in it are passed over. */
static void apply_rules_in_window(Slice text, Span window, size_t run_end, guint cues,
                                  GArray *found)
{
    for (Span filling = {0};; window.end += window.end - window.start) {
        gboolean is_cut = window.end < run_end;
        size_t end = is_cut ? start_of_escape(within(text, window.end + MAX_ESCAPE_LEN), window.end)
                            : text.len;
        guint count = found->len;
        apply_rules(within(text, end), is_cut, window.start, cues, found);
        if (last_span(found).end < filling.end) {
            add_span(found, filling);
            return;
        }
        filling = last_span(found);
        if (!is_cut || found->len == count || filling.end + MAX_ESCAPE_LEN < end)
            return;
    }
}

/* A late cue in a run gets a window, which grows with the distance from the cue before it. */
static void apply_rules_in_run(Slice text, size_t at, guint cues, TextRun *run, GArray *found)
{
    if (at >= run->end)
        *run = (TextRun){.end = skip_until(text, at, "'`"), .last_cue = at};
    size_t end = at + 2 * (at - run->last_cue);
    run->last_cue = at;
    if (++run->cues <= FAR_CUES_PER_RUN) {
        apply_rules(text, FALSE, at, cues, found);
        return;
    }
    apply_rules_in_window(text, (Span){at, end + SHAPE_WINDOW_LEN}, run->end, cues & ~CUE_NAME,
                          found);
    apply_rules_in_window(text, (Span){at, end + NAME_WINDOW_LEN}, run->end, cues & CUE_NAME,
                          found);
}

/* Notes the cues of a block without a branch, since one that is seldom taken costs more than the
 * look-up. No credential is so short that its cue is the last thing in a text. */
void credential_scan(const CredentialScanner *scanner, Slice text, Span part, GArray *found)
{
    const guint8 *cues = scanner->cues;
    guint16 places[BLOCK_LEN] = {0};
    TextRun run = {0};
    size_t end = MIN(part.end, text.len - MIN(text.len, CUE_LEN));
    for (size_t block = part.start; block < end; block += BLOCK_LEN) {
        size_t len = MIN(BLOCK_LEN, end - block);

        size_t count = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < len; i++) {
            places[count] = (guint16)i;
            count += cues[cue_slot(text.data + block + i)] != 0;
        }
        for (size_t i = 0; i < count; i++) {
            size_t at = block + places[i];
            Span last = last_span(found);
            if (at < last.start || at + CUE_LEN > last.end)
                apply_rules_in_run(text, at, cues[cue_slot(text.data + at)], &run, found);
        }
    }
}
