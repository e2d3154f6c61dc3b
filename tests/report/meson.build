unit_tests += {
  'report_diff': files('diff_test.c', 'made.c'),
  'report_lock': files('lock_test.c', 'made.c'),
  'report_lock_policy': files('lock_policy_test.c', 'made.c'),
  'report_result': files('made.c', 'result_test.c'),
}
