/* Targets for the trace reader and for redaction. */
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/array.h"
#include "evals/draft/draft.h"
#include "replay/matcher.h"
#include "report/diff.h"
#include "tests/fuzz/fuzz.h"
#include "tests/trace/in_turn.h"
#include "trace/event_text.h"
#include "trace/format.h"
#include "trace/reader.h"
#include "trace/redact.h"

/* A request without its middle is the rest of the whole. */
static void read_with_gap(TraceReader *reader, gint64 exchange, Slice whole)
{
    ByteRange gap = {whole.len / 4, whole.len / 2};
    g_autoptr(GBytes) bytes = trace_reader_request_without(reader, exchange, gap);
    Slice rest = slice_of_bytes(bytes);
    g_assert_true(bytes && rest.len == whole.len - gap.len);
    g_assert_true(memcmp(rest.data, whole.data, gap.start) == 0);
    g_assert_true(
        memcmp(rest.data + gap.start, whole.data + gap.start + gap.len, rest.len - gap.start) == 0);
}

static void read_event(TraceReader *reader, const Event *event)
{
    event_free(event_copy(event));
    g_free(event_summary(event));
    g_autofree char *words = event_search_text(event);
    g_assert_true(g_utf8_validate(words, -1, NULL));
    g_free(event_format_time(event_time(event), "%F %T"));
    if (event->kind != EVENT_EXCHANGE)
        return;
    for (TraceSide side = TRACE_REQUEST; side <= TRACE_RESPONSE; side++) {
        gboolean sound = trace_reader_check_body(reader, event->exchange, side, NULL);
        g_autoptr(GBytes) body = trace_reader_body(reader, event->exchange, side, NULL);
        g_assert_true(sound == (body != NULL));
        if (body && side == TRACE_REQUEST)
            read_with_gap(reader, event->exchange, slice_of_bytes(body));
    }
}

gboolean fuzz_read_trace(const char *path)
{
    g_autoptr(TraceReader) reader = trace_reader_open(path, NULL);
    if (!reader)
        return FALSE;
    gboolean has_calls = FALSE;
    for (Event *event; (event = trace_reader_read(reader)); event_free(event)) {
        read_event(reader, event);
        has_calls |= event->kind == EVENT_TOOL_CALL;
    }
    gboolean whole = trace_reader_state(reader) == TRACE_WHOLE;
    g_assert_true(whole == !trace_reader_problem(reader));
    g_autoptr(Result) result = result_read(path, NULL);
    if (result) {
        g_autoptr(Diff) diff = diff_traces(result, result);
        cJSON_Delete(diff_to_json(diff));
    }
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    if (has_calls)
        g_free(draft_scenario(&(DraftOptions){.trace = path}, notes, NULL));
    return whole;
}

static void append_frame(GByteArray *file, GBytes *text)
{
    g_autoptr(GPtrArray) lines = fuzz_split(text, '\n');
    g_autoptr(GString) sealed = g_string_new(NULL);
    ARRAY_EACH (GBytes, line, lines) {
        Slice slice = slice_of_bytes(line);
        g_string_append_len(sealed, slice.data, (gssize)slice.len);
        g_string_append_printf(sealed, TRACE_PART_CRC "%08lx\"}\n",
                               crc32_z(0, (const Bytef *)slice.data, slice.len));
    }
    size_t room = ZSTD_compressBound(sealed->len);
    g_autofree guint8 *frame = g_malloc(room);
    g_byte_array_append(file, frame, ZSTD_compress(frame, room, sealed->str, sealed->len, 1));
}

/* No mutation gets past a checksum. So an input that starts with a brace is lines without theirs,
 * with form feeds between frames, and is sealed and compressed here. Any other is the file. */
void fuzz_trace(GBytes *input)
{
    g_autoptr(GBytes) content = g_bytes_ref(input);
    if (*slice_of_bytes(input).data == '{') {
        GByteArray *file = g_byte_array_new();
        g_autoptr(GPtrArray) frames = fuzz_split(input, '\f');
        ARRAY_EACH (GBytes, frame, frames)
            append_frame(file, frame);
        g_byte_array_append(file, (const guint8 *)TRACE_END_MARK, TRACE_END_MARK_LEN);
        g_bytes_unref(content);
        content = g_byte_array_free_to_bytes(file);
    }
    g_autofree char *path = fuzz_write("fuzz.trace.zst", content);
    fuzz_read_trace(path);
    g_autoptr(Recording) recording = recording_load(path, NULL);
    if (recording)
        matcher_free(matcher_new(recording, &(MatchRules){.strict = TRUE}, NULL));
}

/* JSON stays JSON, and a credential that is known never gets through, whatever surrounds it. */
void fuzz_redact(GBytes *input)
{
    static const char secret[] = "Zq7xW2vK9mB4nR8tY3cL6";
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_learn_header(redactor, "x-api-key", secret);
    g_autoptr(GBytes) redacted = redactor_body(redactor, input);
    g_autoptr(cJSON) before = json_parse_bytes(input);
    g_autoptr(cJSON) after = json_parse_bytes(redacted);
    g_assert_true(!cJSON_IsObject(before) || after);
    if (before)
        redactor_json(redactor, before);

    Slice slice = slice_of_bytes(input);
    g_autoptr(GString) text = g_string_new_len(slice.data, (gssize)slice.len);
    g_free(redactor_text(redactor, text->str));
    g_string_insert(text, (gssize)(g_bytes_hash(input) % (slice.len + 1)), secret);
    g_autoptr(GBytes) planted = g_bytes_new(text->str, text->len);
    g_autoptr(GBytes) cleaned = redactor_body(redactor, planted);
    slice = slice_of_bytes(cleaned);
    g_assert_null(memmem(slice.data, slice.len, secret, strlen(secret)));
}

/* The input is pieces with form feeds between them. A first byte says where each goes into a text
 * that grows, and how much it replaces there. Searching only what is new must miss nothing. */
void fuzz_rescan(GBytes *input)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 0; line < 100; line++)
        g_string_append_printf(text, "{\"text\":\"line %d of a long request\"},", line);
    g_autoptr(GPtrArray) pieces = fuzz_split(input, '\f');
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    size_t at = text->len / 2;
    for (guint i = 0; i < MIN(pieces->len, 16); i++) {
        Slice piece = slice_of_bytes(pieces->pdata[i]);
        if (piece.len == 0)
            continue;
        guchar move = *piece.data;
        at = g_ascii_isdigit(move) ? at - MIN(at, (size_t)(move - '0')) : text->len * move / 255;
        g_string_erase(text, (gssize)at, (gssize)MIN(move % 4, text->len - at));
        g_string_insert_len(text, (gssize)at, piece.data + 1, (gssize)piece.len - 1);
        at += piece.len - 1;
        g_ptr_array_add(bodies, g_bytes_new(text->str, text->len));
    }
    g_assert_true(in_turn_is_no_weaker(bodies));
}
