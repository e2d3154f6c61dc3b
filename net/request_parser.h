/* Bytes in, requests out, within the limits of http.h. No I/O. */
#pragma once

#include "net/http.h"

typedef struct RequestParser RequestParser;

typedef enum {
    REQUEST_MORE,    /* everything was used */
    REQUEST_HEAD,    /* the head is whole; feed what is left, even if that is nothing */
    REQUEST_WHOLE,   /* take the request before feeding again */
    REQUEST_REFUSED, /* final */
} RequestProgress;

typedef struct {
    RequestProgress progress;
    size_t used;
    /* From REQUEST_HEAD on: */
    const HttpRequest *request;
    size_t body_room; /* the bytes that its body may fill, or is declared to need */
    gboolean http_1_0;
    gboolean keep_alive;
    /* For REQUEST_REFUSED: */
    int status;
    const char *reason; /* borrowed from the parser */
} RequestStep;

RequestParser *request_parser_new(void);
void request_parser_free(RequestParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RequestParser, request_parser_free)

RequestStep request_parser_feed(RequestParser *parser, const char *data, size_t len);
/* Hands over the whole request and makes ready for the next. */
HttpRequest *request_parser_take(RequestParser *parser);
