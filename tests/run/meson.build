unit_tests += {'approver': files('approver_test.c')}
unit_tests += {'shared_file': files('shared_file_test.c')}
