sources += files(
  'attempt.c',
  'bare.c',
  'drive.c',
  'effect.c',
  'hearing.c',
  'props.c',
  'referee.c',
  'run.c',
  'stage.c',
)
