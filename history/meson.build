sources += files('cache.c', 'extractor.c', 'history.c', 'past_call.c', 'project.c')
