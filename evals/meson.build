sources += files(
  'ask.c',
  'attempt.c',
  'bare.c',
  'control.c',
  'draft/draft.c',
  'draft/footprint.c',
  'draft/seeds.c',
  'draft/site.c',
  'draft/steps.c',
  'drive.c',
  'effect.c',
  'hearing.c',
  'lab.c',
  'pool.c',
  'props.c',
  'referee.c',
  'run.c',
  'selection.c',
  'shard.c',
  'stage.c',
)

sources += custom_target(
  output: 'builtin_scenarios.c',
  command: [embed, 'builtin_scenarios', '@OUTPUT@', meson.current_source_dir() / 'scenarios'],
  build_always_stale: true,
)
