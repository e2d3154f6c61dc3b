/* Traces for unit tests, in a folder of their own. */
#pragma once

#include "trace/reader.h"
#include "trace/writer.h"

/* cmocka fixtures: `*state` is the path of a trace that does not exist yet. */
int sample_set_up(void **state);
int sample_tear_down(void **state);
#define SAMPLE_TEST(test) cmocka_unit_test_setup_teardown(test, sample_set_up, sample_tear_down)

/* Text that zstd cannot shrink much, the same for the same seed. */
char *sample_words(guint32 seed, size_t len);
gboolean sample_append(TraceWriter *writer, const char *kind, const char *json);
gboolean sample_append_exchange(TraceWriter *writer, gint64 number, const char *request,
                                const char *response);
/* Reads to the end, and returns how many events there were. */
int sample_count(TraceReader *reader);
/* The length of the lines of a finished trace, decompressed. */
size_t sample_text_len(const char *path);
void sample_assert_body(TraceReader *reader, gint64 exchange, TraceSide side, const char *expected);
