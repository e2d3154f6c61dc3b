/* What the writer and the reader agree on. docs/traces.md describes the format. */
#pragma once

#include "base/slice.h"

#define TRACE_FORMAT 1

/* What stands in a trace in place of a credential. */
#define REDACTED "[REDACTED]"

/* The writer ends a frame after the line that takes it past this much text. Each starts with an
 * empty window, but a reader has to decompress one from its start. */
#define TRACE_FRAME_LOG 23
#define TRACE_FRAME_BYTES (1 << TRACE_FRAME_LOG)
/* In any trace only the last frame is smaller than this, which is how a reader tells that frames
 * are missing before the end mark. */
#define TRACE_MIN_FRAME_BYTES (4 << 20)

#define TRACE_MAX_BODY_BYTES (128 << 20)
#define TRACE_MAX_EVENT_BYTES (64 << 20)
#define TRACE_MAX_NESTING 900
/* Room for a full frame, one event and two encoded bodies. */
#define TRACE_MAX_FRAME_BYTES (512 << 20)

/* JSON strings cannot hold a raw tab, so tabs cut a line into parts without parsing it. */
#define TRACE_FRAME_START "{\"format\":"
#define TRACE_FRAME_HIGHEST ",\"highest_exchange\":"
#define TRACE_PART_LINK ",\t\"stored_as\":["
#define TRACE_PART_REQUEST ",\t\"request_body\":"
#define TRACE_PART_RESPONSE ",\t\"response_body\":"
#define TRACE_PART_CRC ",\t\"crc\":\""
#define TRACE_CRC_LEN (sizeof TRACE_PART_CRC "12345678\"}" - 1)

/* A skippable frame (RFC 8878, 3.1.2) that only a finished trace ends with. */
#define TRACE_END_MARK "\x5e\x2a\x4d\x18\x08\0\0\0gatepost"
#define TRACE_END_MARK_LEN (sizeof TRACE_END_MARK - 1)

/* The message of the warning that stands where the recorder had to drop exchanges. */
#define TRACE_DROPPED_TRAFFIC "traffic is missing here: it came faster than it could be written"
