sources += files(
  'child.c',
  'layout.c',
  'rootfs.c',
  'sandbox.c',
  'script_log.c',
  'snapshot.c',
  'spec.c',
)

# It runs where there is only libc, and no place for a sanitizer or a profiler to write.
shim = executable(
  'gatepost-shim',
  files(
    'shim/check.c',
    'shim/drop.c',
    'shim/init.c',
    'shim/layer.c',
    'shim/lookups.c',
    'shim/main.c',
  ),
  include_directories: include_directories('..'),
  c_args: '-fno-sanitize=all',
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)
sources += custom_target(
  input: shim,
  output: 'builtin_shim.c',
  command: [embed, 'builtin_shim', '@OUTPUT@', '@INPUT@'],
)
