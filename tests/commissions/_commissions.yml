data_tests:
  - name: commissions_have_a_policy
    description: No commission is paid on a policy that the agency has not sent.
