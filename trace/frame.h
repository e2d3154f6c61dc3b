/* One zstd frame of a trace, decompressed as far as its lines are asked for. */
#pragma once

#include "trace/format.h"

typedef struct Frame Frame;

typedef enum {
    FRAME_LINE,
    FRAME_END,     /* the frame is finished, and has no more lines */
    FRAME_STARVED, /* the file stops here, for now */
    FRAME_DAMAGED,
} FrameResult;

/* The parts of a line. All borrow from the frame, until its next call. */
typedef struct {
    Slice whole;     /* without the newline */
    Slice event;     /* a JSON object that lacks its closing brace */
    gint64 exchange; /* 0 if the line holds no bodies */
    gint64 base;     /* 0 if they stand alone */
    Slice bodies[2]; /* by TraceSide */
} Line;

/* `fd` is borrowed. The frame starts out as the file's first. */
Frame *frame_new(int fd);
void frame_free(Frame *frame);

/* Turns to the frame at this offset of the file; free if it is there already. */
void frame_seek(Frame *frame, gint64 start);
gint64 frame_start(const Frame *frame);
/* Where the next frame starts, after FRAME_END. */
gint64 frame_end(const Frame *frame);

/* The line that starts at `offset` of the frame's text, if its checksum holds. On FRAME_DAMAGED
 * `line->whole` is whatever stood there. */
FrameResult frame_line(Frame *frame, size_t offset, Line *line);
/* What was wrong, after FRAME_DAMAGED. */
const char *frame_damage(const Frame *frame);

/* The number after `prefix` at the start of `*text`, which moves past it; -1 if there is none. */
gint64 line_take_number(Slice *text, const char *prefix);
