unit_tests += {
  'gate': files('gate_test.c'),
}
