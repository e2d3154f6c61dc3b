sources += files(
  'check.c',
  'choices.c',
  'format.c',
  'places.c',
  'scenario.c',
  'template.c',
)
