sources += files('cache.c', 'history.c', 'past_call.c', 'project.c')
