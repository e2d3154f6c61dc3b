unit_tests += {
  'rules': files('rules_test.c'),
  'world': files('world_test.c'),
  'sandbox': files('sandbox_test.c'),
}
