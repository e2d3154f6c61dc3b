#include "wire/coding.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"

#define STEP_BYTES (64 << 10)
#define DETECT_WRAPPER 32 /* added to zlib's window bits: gzip or zlib, whichever it is */

/* A decoder appends to `out`, and stops once that is past the limit. FALSE for bad or cut input. */
typedef gboolean Decoder(const guint8 *data, size_t len, GByteArray *out);

static gboolean has_room(const GByteArray *out)
{
    return out->len <= WIRE_MAX_DECODED_BYTES;
}

static gboolean inflate_all(const guint8 *data, size_t len, int window_bits, GByteArray *out)
{
    z_stream stream = {.next_in = data, .avail_in = len};
    int status = inflateInit2(&stream, window_bits);
    while (status == Z_OK && has_room(out)) {
        guint8 step[STEP_BYTES];
        stream.next_out = step;
        stream.avail_out = sizeof step;
        status = inflate(&stream, Z_NO_FLUSH);
        g_byte_array_append(out, step, sizeof step - stream.avail_out);
        /* A gzip file is a series of members (RFC 1952, 2.2). */
        if (status == Z_STREAM_END && stream.avail_in && *stream.next_in)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static gboolean decode_gzip(const guint8 *data, size_t len, GByteArray *out)
{
    return inflate_all(data, len, MAX_WBITS + DETECT_WRAPPER, out);
}

/* Some servers leave out the zlib wrapper that the name calls for (RFC 9110, 8.4.1.2). */
static gboolean decode_deflate(const guint8 *data, size_t len, GByteArray *out)
{
    gboolean wrapped =
        len >= 2 && (data[0] & 0x0f) == Z_DEFLATED && (data[0] << 8 | data[1]) % 31 == 0;
    return inflate_all(data, len, wrapped ? MAX_WBITS : -MAX_WBITS, out);
}

static gboolean decode_brotli(const guint8 *data, size_t len, GByteArray *out)
{
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    BrotliDecoderResult status = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    gboolean more = TRUE;
    while (more && has_room(out)) {
        guint8 step[STEP_BYTES];
        guint8 *next = step;
        size_t room = sizeof step;
        status = BrotliDecoderDecompressStream(state, &len, &data, &room, &next, NULL);
        g_byte_array_append(out, step, next - step);
        more = status >= BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT && room == 0;
    }
    BrotliDecoderDestroyInstance(state);
    return status == BROTLI_DECODER_RESULT_SUCCESS;
}

static gboolean decode_zstd(const guint8 *data, size_t len, GByteArray *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer input = {.src = data, .size = len};
    size_t wanted = 1;
    gboolean more = TRUE;
    while (more && has_room(out)) {
        guint8 step[STEP_BYTES];
        ZSTD_outBuffer output = {.dst = step, .size = sizeof step};
        wanted = ZSTD_decompressStream(context, &output, &input);
        g_byte_array_append(out, step, output.pos);
        more = !ZSTD_isError(wanted) && (input.pos < len || (wanted && output.pos == output.size));
    }
    ZSTD_freeDCtx(context);
    return wanted == 0;
}

static Decoder *find_decoder(const char *name)
{
    static const struct {
        const char *name;
        Decoder *decode;
    } decoders[] = {
        {"gzip", decode_gzip}, {"x-gzip", decode_gzip}, {"deflate", decode_deflate},
        {"br", decode_brotli}, {"zstd", decode_zstd},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++) {
        if (g_ascii_strcasecmp(decoders[i].name, name) == 0)
            return decoders[i].decode;
    }
    return NULL;
}

/* Replaces `*body` by what it decodes to, or by as much of that as there is. */
static gboolean decode_one(const char *name, GBytes **body, GError **error)
{
    gsize len = 0;
    const guint8 *data = g_bytes_get_data(*body, &len);
    if (len == 0 || !*name || g_ascii_strcasecmp(name, "identity") == 0)
        return TRUE;
    Decoder *decode = find_decoder(name);
    GByteArray *out = g_byte_array_new();
    gboolean whole = decode && decode(data, len, out);
    gboolean fits = has_room(out);
    g_byte_array_set_size(out, fits ? out->len : 0);
    g_bytes_unref(*body);
    *body = g_byte_array_free_to_bytes(out);
    if (!decode)
        return error_set(error, ERROR_INPUT,
                         "unknown Content-Encoding \"%s\" (expected gzip, deflate, br or zstd)",
                         name);
    if (!fits)
        return error_set(error, ERROR_INPUT, "the %s body decodes to more than %d MiB", name,
                         WIRE_MAX_DECODED_BYTES >> 20);
    return whole || error_set(error, ERROR_INPUT, "the %s body is damaged or cut short", name);
}

GBytes *wire_decode_partly(const char *content_encoding, GBytes *body, GError **error)
{
    g_auto(GStrv) names = g_strsplit(content_encoding ? content_encoding : "", ",", -1);
    GBytes *decoded = g_bytes_ref(body);
    for (guint i = g_strv_length(names); i-- > 0;)
        decode_one(g_strstrip(names[i]), &decoded, error && *error ? NULL : error);
    return decoded;
}

GBytes *wire_decode(const char *content_encoding, GBytes *body, GError **error)
{
    GError *failure = NULL;
    g_autoptr(GBytes) decoded = wire_decode_partly(content_encoding, body, &failure);
    if (!failure)
        return g_steal_pointer(&decoded);
    g_propagate_error(error, failure);
    return NULL;
}
