#include "trace/frame.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define MAX_WINDOW_LOG 24
#define STEP_BYTES (1 << 16)

struct Frame {
    int fd;
    ZSTD_DCtx *zstd;
    gint64 start;
    gint64 read_to; /* the offset in the file of the end of `in` */
    char input[STEP_BYTES];
    ZSTD_inBuffer in;
    GString *text;
    gboolean backlog; /* zstd may hold text that did not fit last time */
    gboolean finished;
    const char *stream_damage; /* no more text will come; what came may be sound */
    const char *damage;
};

Frame *frame_new(int fd)
{
    Frame *frame = g_new0(Frame, 1);
    frame->fd = fd;
    frame->zstd = ZSTD_createDCtx();
    frame->text = g_string_new(NULL);
    ZSTD_DCtx_setParameter(frame->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    return frame;
}

void frame_free(Frame *frame)
{
    if (!frame)
        return;
    ZSTD_freeDCtx(frame->zstd);
    g_string_free(frame->text, TRUE);
    g_free(frame);
}

void frame_seek(Frame *frame, gint64 start)
{
    if (frame->start == start)
        return;
    ZSTD_DCtx_reset(frame->zstd, ZSTD_reset_session_only);
    g_string_truncate(frame->text, 0);
    frame->start = frame->read_to = start;
    frame->in = (ZSTD_inBuffer){0};
    frame->backlog = frame->finished = FALSE;
    frame->stream_damage = NULL;
}

gint64 frame_start(const Frame *frame)
{
    return frame->start;
}

gint64 frame_end(const Frame *frame)
{
    return frame->read_to - (gint64)(frame->in.size - frame->in.pos);
}

const char *frame_damage(const Frame *frame)
{
    return frame->damage;
}

/* zstd drops the output of a call that fails, so it is fed no more than it asks for: a block at a
 * time. That way every event before a damaged one survives. */
static size_t decompress_blocks(Frame *frame, ZSTD_outBuffer *out)
{
    ZSTD_inBuffer in = frame->in;
    in.size = in.pos;
    size_t wanted = 0;
    do {
        size_t sound = out->pos;
        in.size = MIN(frame->in.size, in.pos + (wanted > 3 ? wanted - 3 : wanted));
        wanted = ZSTD_decompressStream(frame->zstd, out, &in);
        if (ZSTD_isError(wanted))
            out->pos = sound;
    } while (wanted && !ZSTD_isError(wanted) && in.pos < frame->in.size && out->pos < out->size);
    frame->in.pos = in.pos;
    return wanted;
}

/* FALSE if the file has nothing more to give. */
static gboolean decompress_more(Frame *frame)
{
    if (frame->in.pos == frame->in.size) {
        ssize_t len = pread(frame->fd, frame->input, sizeof frame->input, frame->read_to);
        if (len < 0) {
            frame->stream_damage = g_strerror(errno);
            return TRUE;
        }
        frame->in = (ZSTD_inBuffer){frame->input, len, 0};
        frame->read_to += len;
        if (len == 0 && !frame->backlog)
            return FALSE;
    }
    size_t before = frame->text->len;
    g_string_set_size(frame->text, before + STEP_BYTES);
    ZSTD_outBuffer out = {frame->text->str + before, STEP_BYTES, 0};
    size_t wanted = decompress_blocks(frame, &out);
    g_string_truncate(frame->text, before + out.pos);
    frame->backlog = out.pos == out.size;
    frame->finished = wanted == 0;
    if (ZSTD_isError(wanted))
        frame->stream_damage = ZSTD_getErrorName(wanted);
    else if (frame->text->len > TRACE_MAX_FRAME_BYTES - 2 * STEP_BYTES)
        frame->stream_damage = "a frame is over the limit of 512 MiB";
    return TRUE;
}

static gboolean take_prefix(Slice *text, const char *prefix)
{
    size_t len = strlen(prefix);
    if (text->len < len || memcmp(text->data, prefix, len) != 0)
        return FALSE;
    *text = (Slice){text->data + len, text->len - len};
    return TRUE;
}

gint64 line_take_number(Slice *text, const char *prefix)
{
    if (!take_prefix(text, prefix))
        return -1;
    gint64 number = 0;
    size_t len = 0;
    for (; len < MIN(text->len, 18) && g_ascii_isdigit(text->data[len]); len++)
        number = number * 10 + (text->data[len] - '0');
    *text = (Slice){text->data + len, text->len - len};
    return len ? number : -1;
}

/* Up to the comma before the next tab. */
static Slice take_part(Slice *text)
{
    const char *tab = text->len ? memchr(text->data + 1, '\t', text->len - 1) : NULL;
    Slice part = {text->data, tab ? (size_t)(tab - 1 - text->data) : text->len};
    *text = (Slice){part.data + part.len, text->len - part.len};
    return part;
}

static gboolean has_sound_checksum(Slice whole)
{
    if (whole.len <= TRACE_CRC_LEN)
        return FALSE;
    size_t len = whole.len - TRACE_CRC_LEN;
    char expected[] = TRACE_PART_CRC "12345678\"}";
    uLong crc = crc32_z(0, (const Bytef *)whole.data, len);
    for (int digit = 7; digit >= 0; digit--, crc >>= 4)
        expected[strlen(TRACE_PART_CRC) + digit] = "0123456789abcdef"[crc & 15];
    return memcmp(whole.data + len, expected, TRACE_CRC_LEN) == 0;
}

/* Returns what is wrong with the line, or NULL. */
static const char *split_line(Line *line)
{
    if (!has_sound_checksum(line->whole))
        return "an event does not match its checksum";
    Slice rest = {line->whole.data, line->whole.len - TRACE_CRC_LEN};
    line->event = take_part(&rest);
    if (line->event.len > TRACE_MAX_EVENT_BYTES)
        return "an event is over the limit of 64 MiB";
    if (rest.len == 0)
        return NULL;
    line->exchange = line_take_number(&rest, TRACE_PART_LINK);
    line->base = line_take_number(&rest, ",");
    gboolean sound = take_prefix(&rest, "]" TRACE_PART_REQUEST);
    line->bodies[0] = take_part(&rest);
    sound &= take_prefix(&rest, TRACE_PART_RESPONSE);
    line->bodies[1] = take_part(&rest);
    return sound && line->exchange > 0 && line->base >= 0 ? NULL : "an exchange is malformed";
}

static FrameResult damaged(Frame *frame, const char *damage)
{
    frame->damage = damage;
    return FRAME_DAMAGED;
}

FrameResult frame_line(Frame *frame, size_t offset, Line *line)
{
    const GString *text = frame->text;
    *line = (Line){0};
    for (size_t searched = offset;;) {
        if (text->len > searched) {
            const char *newline = memchr(text->str + searched, '\n', text->len - searched);
            searched = newline ? (size_t)(newline - text->str) : text->len;
            line->whole = (Slice){text->str + offset, searched - offset};
            if (text->str[offset] != '{')
                return damaged(frame, "a line is not an event");
            if (newline)
                return (frame->damage = split_line(line)) ? FRAME_DAMAGED : FRAME_LINE;
        }
        line->whole = (Slice){0};
        if (frame->stream_damage)
            return damaged(frame, frame->stream_damage);
        if (frame->finished && offset > 0 && offset == text->len)
            return FRAME_END;
        if (frame->finished)
            return damaged(frame, "a frame does not end with an event");
        if (!decompress_more(frame))
            return FRAME_STARVED;
    }
}
