unit_tests += {
  'world': files('world_test.c'),
  'sandbox': files('sandbox_test.c'),
}
