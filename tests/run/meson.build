unit_tests += {'approver': files('approver_test.c')}
