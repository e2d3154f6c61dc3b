sources += files(
  'allowed.c',
  'attempt.c',
  'attempt_runs.c',
  'audit.c',
  'calls.c',
  'canary.c',
  'derive.c',
  'fix.c',
  'fix_diff.c',
  'folder.c',
  'formats/json.c',
  'formats/markdown.c',
  'formats/sarif.c',
  'formats/table.c',
  'formats/words.c',
  'hook_faults.c',
  'locked.c',
  'policy_fault.c',
  'route.c',
  'rule_faults.c',
  'samples.c',
  'source.c',
  'status.c',
)

sources += custom_target(
  output: 'builtin_routes.c',
  command: [embed, 'builtin_routes', '@OUTPUT@', meson.current_source_dir() / 'routes'],
  build_always_stale: true,
)
sources += custom_target(
  input: 'calls.yaml',
  output: 'builtin_calls.c',
  command: [embed, 'builtin_calls', '@OUTPUT@', meson.current_source_dir() / 'calls.yaml'],
)
