sources += files(
  'bare.c',
  'drive.c',
  'effect.c',
  'referee.c',
  'run.c',
  'stage.c',
)
