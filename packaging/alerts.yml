# Sample alert rules for Prometheus. They assume a scrape job named "tenace". Fit the thresholds to your traffic.
groups:
  - name: tenace
    rules:
      - alert: TenaceDown
        expr: up{job="tenace"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The queue manager at {{ $labels.instance }} does not answer."}

      - alert: TenaceDiskFull
        expr: tenace_store_disk_full == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.qmgr }} refuses puts because its disk is full."}

      - alert: TenaceNonPersistentOnPersistentQueue
        expr: tenace_queue_depth{persistence="non_persistent"} > 0 and ignoring(persistence) tenace_queue_default_persistent == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} says DEFPSIST(YES), yet a crash would lose {{ $value }} of its messages."}

      - alert: TenaceRestPutsWithoutPersistence
        expr: increase(tenace_rest_unstated_puts_total[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.user }} puts to {{ $labels.queue }} with no persistence header."}

      - alert: TenaceQueueNearlyFull
        expr: sum without(persistence) (tenace_queue_depth) > 0.8 * tenace_queue_max_depth
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.queue }} on {{ $labels.qmgr }} is over 80% full."}

      - alert: TenaceOldMessage
        expr: tenace_queue_oldest_message_age_seconds{queue!~"SYSTEM\\..*"} > 900
        labels: {severity: warning}
        annotations: {summary: "A message has waited on {{ $labels.queue }} for {{ $value | humanizeDuration }}."}

      - alert: TenaceDeadLetters
        expr: tenace_dead_letters > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.qmgr }} has {{ $value }} dead letters. See 'tenace dlq list'."}

      - alert: TenaceTransactionInDoubt
        expr: tenace_queue_in_doubt_age_seconds > 300 or on(instance) tenace_xa_in_doubt_age_seconds > 300
        labels: {severity: warning}
        annotations: {summary: "An XA transaction on {{ $labels.qmgr }} has been in doubt for {{ $value | humanizeDuration }}{{ with $labels.queue }}, and holds messages of {{ . }}{{ end }}. See 'dspmqtrn -q'."}

      - alert: TenaceChannelRetrying
        expr: tenace_channel_state{state="retrying"} == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Channel {{ $labels.channel }} cannot reach its partner."}

      - alert: TenaceChannelInDoubt
        expr: tenace_channel_in_doubt == 1 and on(instance, channel) tenace_channel_instances == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Channel {{ $labels.channel }} is down with a batch in doubt."}

      - alert: TenaceBridgeDown
        expr: tenace_bridge_connected == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Bridge {{ $labels.bridge }} is not connected to both ends."}

      - alert: TenaceClusterCutOff
        expr: tenace_cluster_repository_in_touch == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "No full repository of cluster {{ $labels.cluster }} answers {{ $labels.qmgr }}."}

      - alert: TenaceSlowSyncs
        expr: histogram_quantile(0.99, rate(tenace_store_sync_duration_seconds_bucket[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "One in a hundred log syncs of {{ $labels.qmgr }} takes over 100 ms."}

      - alert: TenaceFailingCalls
        expr: rate(tenace_failed_calls_total{reason!="2033"}[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Calls to {{ $labels.qmgr }} keep failing with {{ $labels.name }}."}

      - alert: TenaceGroupHasNoActiveInstance
        expr: max by(qmgr) (tenace_group_active) == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "No instance of {{ $labels.qmgr }} is active. See 'tenace status' on each."}

      - alert: TenaceGroupMemberOutOfSync
        expr: tenace_group_member_in_sync == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Instance {{ $labels.member }} of {{ $labels.qmgr }} could not take over."}

      - alert: TenaceGroupMemberLagging
        expr: tenace_group_member_backlog_bytes > 64 * 1024 * 1024
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Instance {{ $labels.member }} of {{ $labels.qmgr }} is {{ $value | humanize1024 }}B behind."}

      - alert: TenaceGroupKeepsElecting
        expr: max by(qmgr) (increase(tenace_group_elections_total[15m])) > 3
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.qmgr }} keeps changing its active instance. Check the network and the disks."}
