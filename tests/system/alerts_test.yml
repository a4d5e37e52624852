# For `promtool test rules`.
rule_files: [../../packaging/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'tenace_xa_in_doubt_age_seconds{instance="a", qmgr="QM1"}', values: "0+60x7 0"}
      - {series: 'tenace_queue_in_doubt_age_seconds{instance="a", qmgr="QM1", queue="PAY"}', values: "0+60x7 stale"}
      # Its queues are not for this user to see.
      - {series: 'tenace_xa_in_doubt_age_seconds{instance="b", qmgr="QM2"}', values: "0+60x7 0"}
      # It is busy: something is always in doubt, and never for long.
      - {series: 'tenace_xa_in_doubt_age_seconds{instance="c", qmgr="QM3"}', values: "1x8"}
    alert_rule_test:
      - {alertname: TenaceTransactionInDoubt, eval_time: 5m, exp_alerts: []}
      - alertname: TenaceTransactionInDoubt
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, qmgr: QM1, queue: PAY}
            exp_annotations:
              summary: "An XA transaction on QM1 has been in doubt for 6m 0s, and holds messages of PAY. See 'dspmqtrn -q'."
          - exp_labels: {severity: warning, instance: b, qmgr: QM2}
            exp_annotations:
              summary: "An XA transaction on QM2 has been in doubt for 6m 0s. See 'dspmqtrn -q'."
      - {alertname: TenaceTransactionInDoubt, eval_time: 8m, exp_alerts: []}
