unit_tests += {
  'decide': files('decide_test.c'),
}
