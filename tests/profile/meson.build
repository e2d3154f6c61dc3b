unit_tests += {'markers', 'profile': files('profile_test.c')}
