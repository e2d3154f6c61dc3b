sources += files(
  'cache.c',
  'extractor.c',
  'history.c',
  'mapping.c',
  'past_call.c',
  'project.c',
  'repeats.c',
)
