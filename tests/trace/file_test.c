#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/trace/sample.h"
#include "tests/unit.h"
#include "trace/redact.h"

#define SMALL_EVENTS 7

static size_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_size;
}

static char *small_request(int turn)
{
    return sample_words(1, 300 + 20 * turn);
}

/* Notes in `ends` the size of the file after each event, and returns how many were written. */
static int write_small(const char *path, size_t ends[SMALL_EVENTS], gboolean *closed)
{
    TraceWriter *writer = trace_writer_new(path, NULL);
    int written = 0;
    for (int i = 0; i < SMALL_EVENTS; i++) {
        g_autofree char *request = small_request(i / 2 + 1);
        written += i % 2 ? sample_append_exchange(writer, i / 2 + 1, request, "data: {}\n\n")
                         : sample_append(writer, "prompt", "{\"text\":\"hello\"}");
        ends[i] = size_of(path);
    }
    *closed = trace_writer_close(writer, NULL);
    return written;
}

static GBytes *small_trace(const char *path, size_t ends[SMALL_EVENTS])
{
    gboolean closed = FALSE;
    assert_int_equal(write_small(path, ends, &closed), SMALL_EVENTS);
    char *data = NULL;
    gsize len = 0;
    assert_true(closed && g_file_get_contents(path, &data, &len, NULL));
    return g_bytes_new_take(data, len);
}

static TraceReader *open_bytes(const char *path, const char *data, size_t len)
{
    unlink(path);
    assert_true(g_file_set_contents_full(path, data, (gssize)len, 0, 0600, NULL));
    return trace_reader_open(path, NULL);
}

static int events_within(const size_t ends[SMALL_EVENTS], size_t len)
{
    int count = 0;
    while (count < SMALL_EVENTS && ends[count] <= len)
        count++;
    return count;
}

static void events_come_back_with_seq_time_and_kind(void **state)
{
    TraceWriter *writer = trace_writer_new(*state, NULL);
    sample_append(writer, "start", "{\"format\":\"x\",\"seq\":9,\"n\":18446744073709551616}");
    assert_true(trace_writer_close(writer, NULL));

    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    g_autoptr(Event) event = trace_reader_read(reader);
    g_autofree char *text = json_print(event->stored);
    assert_string_equal(text, "{\"seq\":1,\"time\":\"2023-11-14T22:13:20.123Z\",\"kind\":\"start\","
                              "\"format\":\"x\",\"n\":18446744073709551616}");
    assert_null(trace_reader_read(reader));
    assert_int_equal(trace_reader_state(reader), TRACE_WHOLE);
    assert_null(trace_reader_problem(reader));
}

static void a_trace_is_private_and_never_overwritten(void **state)
{
    assert_true(g_file_set_contents_full(*state, "", 0, 0, 0644, NULL));
    TraceWriter *writer = trace_writer_new(*state, NULL);
    assert_null(trace_writer_new(*state, NULL));
    assert_true(trace_writer_close(writer, NULL));
    struct stat status;
    assert_int_equal(stat(*state, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    g_autoptr(GError) error = NULL;
    assert_null(trace_writer_new(*state, &error));
    assert_contains(error->message, "already exists");
}

static void a_cut_at_any_offset_keeps_every_whole_event(void **state)
{
    size_t ends[SMALL_EVENTS];
    g_autoptr(GBytes) bytes = small_trace(*state, ends);
    Slice whole = slice_of_bytes(bytes);
    for (size_t len = 1; len < whole.len; len++) {
        g_autoptr(TraceReader) reader = open_bytes(*state, whole.data, len);
        int expected = events_within(ends, len);
        g_autofree char *request = small_request(expected / 2);
        if (expected >= 2)
            sample_assert_body(reader, expected / 2, TRACE_REQUEST, request);
        assert_int_equal(sample_count(reader), expected);
        assert_int_equal(trace_reader_state(reader), TRACE_CUT);
    }
}

static void a_flipped_byte_is_noticed_and_costs_no_earlier_event(void **state)
{
    size_t ends[SMALL_EVENTS];
    g_autoptr(GBytes) bytes = small_trace(*state, ends);
    Slice whole = slice_of_bytes(bytes);
    int unnoticed = 0;
    for (size_t at = 0; at < whole.len; at++) {
        g_autofree char *copy = g_memdup2(whole.data, whole.len);
        copy[at] ^= 0xff;
        g_autoptr(TraceReader) reader = open_bytes(*state, copy, whole.len);
        if (!reader) {
            assert_true(at < ends[0]);
            continue;
        }
        assert_true(sample_count(reader) >= events_within(ends, at));
        unnoticed += trace_reader_state(reader) == TRACE_WHOLE;
        if (at < whole.len - TRACE_END_MARK_LEN)
            assert_int_not_equal(trace_reader_state(reader), TRACE_CUT);
        g_autofree char *request = small_request(3);
        if (trace_reader_state(reader) == TRACE_WHOLE)
            sample_assert_body(reader, 3, TRACE_REQUEST, request);
    }
    /* A few bytes of zstd's tables have no bearing on the text. */
    assert_true(unnoticed < 10);
}

static void a_failed_write_is_reported_and_keeps_what_came_before(void **state)
{
    size_t ends[SMALL_EVENTS], unused[SMALL_EVENTS];
    g_autoptr(GBytes) bytes = small_trace(*state, ends);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t room = 1; room < g_bytes_get_size(bytes); room += 7) {
        unlink(*state);
        gboolean closed = TRUE;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max});
        int written = write_small(*state, unused, &closed);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(closed);
        assert_int_equal(written, events_within(ends, room));
        g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
        assert_int_equal(sample_count(reader), written);
    }
}

static void an_open_trace_yields_events_as_they_are_written(void **state)
{
    TraceWriter *writer = trace_writer_new(*state, NULL);
    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    for (int turn = 1; turn <= 3; turn++) {
        for (int poll = 0; poll < 40; poll++)
            assert_null(trace_reader_read(reader));
        assert_int_equal(trace_reader_state(reader), TRACE_OPEN);
        g_autofree char *request = sample_words(turn, TRACE_FRAME_BYTES / 2);
        sample_append_exchange(writer, turn, request, "");
        sample_assert_body(reader, turn, TRACE_REQUEST, request);
        assert_int_equal(sample_count(reader), 1);
    }
    sample_append(writer, "end", "{}");
    assert_true(trace_writer_close(writer, NULL));
    assert_int_equal(sample_count(reader), 1);
    assert_int_equal(trace_reader_state(reader), TRACE_WHOLE);
}

static GBytes *random_body(GRand *random, const char *stem)
{
    static const char *const bits[] = {"\"", "\\", "\n", "\t", "¨", "¶",    "¤",    "\\u",
                                       "d8", "00", "é",  "語", "x", "\xff", "\xc2", "¤5c"};
    GString *body = g_string_new(stem);
    gboolean binary = g_rand_boolean(random);
    for (int left = g_rand_int_range(random, 0, 300); left; left--) {
        gssize at = g_rand_int_range(random, -1, (gint32)body->len);
        if (binary)
            g_string_insert_c(body, -1, (char)g_rand_int(random));
        else
            g_string_insert(body, left > 8 ? -1 : at, bits[g_rand_int(random) % 16]);
    }
    return g_string_free_to_bytes(body);
}

static void any_bytes_come_back(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *stem = sample_words(1, 3000);
    TraceWriter *writer = trace_writer_new(*state, NULL);
    for (int i = 0; i < 1000; i++) {
        g_ptr_array_add(bodies, random_body(random, i % 3 ? stem : ""));
        Event event = {.kind = EVENT_EXCHANGE, .exchange = i + 1};
        assert_true(trace_writer_write_exchange(writer, &event, 0, bodies->pdata[i], NULL, NULL));
    }
    assert_true(trace_writer_close(writer, NULL));
    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    for (int i = 999; i >= 0; i--) {
        g_autoptr(GBytes) body = trace_reader_body(reader, i + 1, TRACE_REQUEST, NULL);
        assert_true(body && g_bytes_equal(body, bodies->pdata[i]));
        sample_assert_body(reader, i + 1, TRACE_RESPONSE, "");
    }
}

/* Three conversations take turns; each request has a nonce at both ends. */
static char *conversation_request(char *const histories[3], int turn)
{
    return g_strdup_printf("%d nonce %.*s %d", turn % 3, 5000 + 100 * (turn / 3),
                           histories[turn % 3], turn);
}

static void long_interleaved_conversations_are_small_and_reachable_in_any_order(void **state)
{
    enum {
        TURNS = 3 * 220,
        REPLY_LEN = 20000
    };
    char *histories[] = {sample_words(1, 40000), sample_words(2, 40000), sample_words(3, 40000),
                         NULL};
    g_autofree char *filler = g_strnfill(REPLY_LEN, '"');
    TraceWriter *writer = trace_writer_new(*state, NULL);
    for (int turn = 0; turn < TURNS; turn++) {
        g_autofree char *request = conversation_request(histories, turn);
        memset(filler, 'a' + turn % 26, REPLY_LEN);
        /* Exchanges finish out of order. */
        assert_true(sample_append_exchange(writer, (turn ^ 1) + 1, request, filler));
    }
    assert_true(trace_writer_close(writer, NULL));
    assert_true(size_of(*state) < 3 * 27000 * 2 + TURNS * 100);

    for (int turn = TURNS - 1; turn >= 0; turn -= 37) {
        g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
        g_autofree char *request = conversation_request(histories, turn);
        sample_assert_body(reader, (turn ^ 1) + 1, TRACE_REQUEST, request);
    }
    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    event_free(trace_reader_read(reader));
    TraceMark first = trace_reader_mark(reader);
    assert_int_equal(sample_count(reader), TURNS - 1);
    assert_true(trace_reader_mark(reader).frame > 0);
    g_autoptr(Event) again = trace_reader_read_at(reader, first);
    assert_int_equal(again->exchange, 2);
    for (char **history = histories; *history; history++)
        g_free(*history);
}

static char *joined_request(const char *shared, const GString *history, int turn)
{
    return g_strdup_printf("{\"nonce\":%d,\"tools\":\"%s\",\"messages\":[%s],\"turn\":%d}",
                           turn * turn, shared, history->str, turn);
}

/* Writes `turns` requests of conversations that all start alike, and take turns at random. A short
 * side request follows each. Returns the text that was stored over the text that was new. */
static double store_conversations(const char *path, int count, size_t shared_len, int turns)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *shared = sample_words(0, shared_len);
    g_autofree GString **histories = g_new0(GString *, count);
    TraceWriter *writer = trace_writer_new(path, NULL);
    g_autofree char *request = NULL;
    for (int turn = 1; turn <= turns; turn++) {
        GString **history = &histories[g_rand_int_range(random, 0, count)];
        g_autofree char *message = sample_words(turn, 20000);
        g_autofree char *side = sample_words(turns + turn, 300);
        *history = g_string_append(*history ? *history : g_string_new(NULL), message);
        g_free(request);
        request = joined_request(shared, *history, turn);
        assert_true(sample_append_exchange(writer, 2 * (gint64)turn - 1, request, ""));
        assert_true(sample_append_exchange(writer, 2 * (gint64)turn, side, ""));
    }
    assert_true(trace_writer_close(writer, NULL));
    for (int i = 0; i < count; i++)
        g_string_free(histories[i], TRUE);
    g_autoptr(TraceReader) reader = trace_reader_open(path, NULL);
    /* So many random words hold one or two that look like credentials. */
    g_autoptr(Redactor) redactor = redactor_new();
    g_autofree char *redacted = redactor_text(redactor, request);
    sample_assert_body(reader, 2 * (gint64)turns - 1, TRACE_REQUEST, redacted ? redacted : request);
    return (double)sample_text_len(path) / (double)(shared_len + (size_t)turns * 20300);
}

static void each_of_many_conversations_is_stored_once(void **state)
{
    assert_true(store_conversations(*state, 12, 50000, 300) < 1.05);
}

static void a_large_conversation_is_stored_once(void **state)
{
    assert_true(store_conversations(*state, 1, 7 << 20, 30) < 1.05);
}

static void forks_of_a_large_conversation_are_stored_once(void **state)
{
    assert_true(store_conversations(*state, 3, 1 << 20, 90) < 1.05);
}

static void a_long_conversation_is_stored_once(void **state)
{
    assert_true(store_conversations(*state, 1, 1000, 250) < 1.05);
}

static void held_events_reach_the_file_when_they_are_flushed(void **state)
{
    TraceWriter *writer = trace_writer_new(*state, NULL);
    trace_writer_hold(writer);
    sample_append(writer, "prompt", "{}");
    sample_append(writer, "prompt", "{}");
    assert_true(trace_writer_flush(writer, NULL));
    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    assert_int_equal(sample_count(reader), 2);
    assert_true(trace_writer_close(writer, NULL));
}

static void what_is_over_a_limit_leaves_a_warning(void **state)
{
    g_autofree char *huge = g_strnfill(TRACE_MAX_BODY_BYTES + 1, ' ');
    Event prompt = {.kind = EVENT_PROMPT,
                    .prompt.text = huge + TRACE_MAX_BODY_BYTES - TRACE_MAX_EVENT_BYTES};
    TraceWriter *writer = trace_writer_new(*state, NULL);
    assert_true(trace_writer_write(writer, &prompt, 0, NULL));
    assert_true(sample_append_exchange(writer, 1, huge, ""));
    assert_true(trace_writer_close(writer, NULL));

    g_autoptr(TraceReader) reader = trace_reader_open(*state, NULL);
    g_autoptr(Event) dropped = trace_reader_read(reader);
    assert_contains(dropped->warning.message, "prompt event was left out");
    event_free(trace_reader_read(reader));
    g_autoptr(Event) cut = trace_reader_read(reader);
    assert_contains(cut->warning.message, "exchange 1 was cut at 128 MiB");
    sample_assert_body(reader, 1, TRACE_REQUEST, huge + 1);
    assert_null(trace_reader_read(reader));
    assert_int_equal(trace_reader_state(reader), TRACE_INCOMPLETE);
    assert_contains(trace_reader_problem(reader), "at event 1: one prompt event was left out");
}

/* The `end` event fills the last frame, or has one to itself. */
static void a_trace_without_any_of_its_frames_is_not_whole(void **state)
{
    enum {
        FRAMES = 3
    };
    g_autofree char *filler = g_strnfill(TRACE_FRAME_BYTES, ' ');
    g_autofree char *full = g_strdup_printf("{\"text\":\"%s\"}", filler);
    for (int round = 0; round < 2; round++) {
        size_t starts[FRAMES + 1] = {0};
        unlink(*state);
        TraceWriter *writer = trace_writer_new(*state, NULL);
        for (int frame = 1; frame < FRAMES; frame++) {
            sample_append(writer, "prompt", full);
            starts[frame] = size_of(*state);
        }
        sample_append(writer, "end", round ? full : "{}");
        assert_true(trace_writer_close(writer, NULL));
        starts[FRAMES] = size_of(*state) - TRACE_END_MARK_LEN;
        g_autofree char *whole = NULL;
        assert_true(g_file_get_contents(*state, &whole, NULL, NULL));

        for (guint missing = 0; missing < 1U << FRAMES; missing++) {
            g_autoptr(GString) rest = g_string_new(NULL);
            for (int frame = 0; frame < FRAMES; frame++) {
                if (!(missing & 1U << frame))
                    g_string_append_len(rest, whole + starts[frame],
                                        (gssize)(starts[frame + 1] - starts[frame]));
            }
            g_string_append_len(rest, TRACE_END_MARK, TRACE_END_MARK_LEN);
            g_autoptr(TraceReader) reader = open_bytes(*state, rest->str, rest->len);
            sample_count(reader);
            gboolean only_the_last = missing == 4 || missing == 6 || missing == 7;
            TraceState damage = only_the_last ? TRACE_CUT : TRACE_CORRUPT;
            assert_int_equal(trace_reader_state(reader), missing ? damage : TRACE_WHOLE);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(events_come_back_with_seq_time_and_kind),
        SAMPLE_TEST(a_trace_is_private_and_never_overwritten),
        SAMPLE_TEST(a_cut_at_any_offset_keeps_every_whole_event),
        SAMPLE_TEST(a_flipped_byte_is_noticed_and_costs_no_earlier_event),
        SAMPLE_TEST(a_failed_write_is_reported_and_keeps_what_came_before),
        SAMPLE_TEST(an_open_trace_yields_events_as_they_are_written),
        SAMPLE_TEST(any_bytes_come_back),
        SAMPLE_TEST(long_interleaved_conversations_are_small_and_reachable_in_any_order),
        SAMPLE_TEST(each_of_many_conversations_is_stored_once),
        SAMPLE_TEST(a_large_conversation_is_stored_once),
        SAMPLE_TEST(forks_of_a_large_conversation_are_stored_once),
        SAMPLE_TEST(a_long_conversation_is_stored_once),
        SAMPLE_TEST(held_events_reach_the_file_when_they_are_flushed),
        SAMPLE_TEST(what_is_over_a_limit_leaves_a_warning),
        SAMPLE_TEST(a_trace_without_any_of_its_frames_is_not_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
