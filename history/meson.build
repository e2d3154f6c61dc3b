sources += files(
  'cache.c',
  'cache_query.c',
  'extractor.c',
  'history.c',
  'mapping.c',
  'past_call.c',
  'project.c',
  'repeats.c',
)
