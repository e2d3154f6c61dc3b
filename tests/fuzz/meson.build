fuzz_sources = files(
  '../trace/in_turn.c',
  'documents.c',
  'fuzz.c',
  'http.c',
  'policy.c',
  'sessions.c',
  'traces.c',
  'wire.c',
)

unit_tests += {'fuzz_seeded': fuzz_sources + files('seeded_test.c')}

# scripts/fuzz builds this, with Clang.
executable(
  'fuzzer',
  fuzz_sources + files('libfuzzer.c'),
  dependencies: core,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
