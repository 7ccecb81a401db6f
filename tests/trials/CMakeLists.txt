wg_unit_tests(trials wg_trial_logic)
