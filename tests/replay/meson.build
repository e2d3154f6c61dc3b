unit_tests += {
  'replay_recorded_keys': files('../trace/sample.c', 'recorded_keys_test.c'),
}
