#include "tests/unit.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "wire/coding.h"

#define GZIP_BITS (MAX_WBITS + 16)

static GBytes *sample(void)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < 60000; i++)
        g_string_append_printf(text, "%d ", i);
    return g_string_free_to_bytes(text);
}

static GBytes *deflated(GBytes *plain, int window_bits)
{
    gsize len = 0;
    z_stream stream = {.next_in = g_bytes_get_data(plain, &len)};
    deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    stream.avail_in = len;
    stream.avail_out = deflateBound(&stream, len);
    guchar *packed = stream.next_out = g_malloc(stream.avail_out);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_bytes_new_take(packed, stream.total_out);
}

static GBytes *zstd_of(GBytes *plain)
{
    gsize len = 0;
    const void *data = g_bytes_get_data(plain, &len);
    void *packed = g_malloc(ZSTD_compressBound(len));
    return g_bytes_new_take(packed, ZSTD_compress(packed, ZSTD_compressBound(len), data, len, 1));
}

/* Takes `packed`. */
static void assert_decodes(const char *coding, GBytes *packed, GBytes *plain)
{
    g_autoptr(GBytes) decoded = wire_decode(coding, packed, NULL);
    assert_true(decoded && g_bytes_equal(decoded, plain));
    g_bytes_unref(packed);
}

/* Takes `packed`. */
static void assert_refused(const char *coding, GBytes *packed, const char *why)
{
    g_autoptr(GError) error = NULL;
    assert_null(wire_decode(coding, packed, &error));
    assert_contains(error->message, why);
    g_bytes_unref(packed);
}

static void every_coding_is_undone(void **state)
{
    g_autoptr(GBytes) plain = sample();
    assert_decodes(NULL, g_bytes_ref(plain), plain);
    assert_decodes("identity", g_bytes_ref(plain), plain);
    assert_decodes("GZip", deflated(plain, GZIP_BITS), plain);
    assert_decodes("deflate", deflated(plain, MAX_WBITS), plain);
    assert_decodes("deflate", deflated(plain, -MAX_WBITS), plain);
    assert_decodes("zstd", zstd_of(plain), plain);
    g_autoptr(GBytes) inner = zstd_of(plain);
    assert_decodes("zstd, gzip", deflated(inner, GZIP_BITS), plain);
    g_autoptr(GBytes) hello = g_bytes_new_static("hello", 5);
    assert_decodes("br", g_bytes_new_static("\x0b\x02\x80hello\x03", 9), hello);
}

static void an_empty_body_stays_empty(void **state)
{
    g_autoptr(GBytes) empty = g_bytes_new(NULL, 0);
    assert_decodes("gzip", g_bytes_ref(empty), empty);
}

static void a_cut_body_is_an_error_but_its_start_can_be_had(void **state)
{
    g_autoptr(GBytes) plain = sample();
    g_autoptr(GBytes) packed = deflated(plain, GZIP_BITS);
    GBytes *cut = g_bytes_new_from_bytes(packed, 0, 5000);
    g_autoptr(GBytes) start = wire_decode_partly("gzip", cut, NULL);
    assert_true(g_bytes_get_size(start) > 5000);
    assert_memory_equal(g_bytes_get_data(start, NULL), g_bytes_get_data(plain, NULL),
                        g_bytes_get_size(start));
    assert_refused("gzip", cut, "cut short");
    assert_refused("br", g_bytes_new_static("\x0b\x02\x80hel", 6), "cut short");
    assert_refused("zstd", g_bytes_ref(plain), "damaged");
    assert_refused("lzma", g_bytes_ref(plain), "unknown Content-Encoding \"lzma\"");
}

static void a_body_that_swells_past_the_limit_is_refused(void **state)
{
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(1 << 20), 1 << 20);
    g_autoptr(GBytes) frame = zstd_of(zeros);
    GByteArray *frames = g_byte_array_new();
    for (int i = 0; i < 4096; i++)
        g_byte_array_append(frames, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame));
    assert_refused("zstd", g_byte_array_free_to_bytes(frames), "more than 256 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_coding_is_undone),
        cmocka_unit_test(an_empty_body_stays_empty),
        cmocka_unit_test(a_cut_body_is_an_error_but_its_start_can_be_had),
        cmocka_unit_test(a_body_that_swells_past_the_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
