/* A backend that passes everything to another and hands a copy to the writer thread. */
#pragma once

#include "net/backend.h"
#include "recorder/worker.h"

typedef struct {
    HttpBackend front;
    HttpBackend *behind;
    Worker *worker; /* its context is a RecorderState */
    void (*before_reply)(void *data, const HttpRequest *request); /* or NULL */
    void *data;
    int warning_queued; /* atomic: the writer thread has yet to say that traffic was dropped */
} Tee;

void tee_init(Tee *tee, HttpBackend *behind, Worker *worker);
