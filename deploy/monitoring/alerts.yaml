# Prometheus alert rules. `runbook` is a section of docs/operations.md. The aggregations merge the
# series of several consoles. Give each cluster's targets a `cluster` label if you have more than one.
groups:
  # These rules need only /metrics of `cdc console`; see prometheus.yaml.
  - name: wakeline
    rules:
      - alert: WakelineConsoleMissing
        expr: >-
          absent(wakeline_status_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No console is scraped, so no table is monitored or validated."
          runbook: the-console-is-missing

      - alert: WakelineServerUnreachable
        expr: >-
          max by (cluster) (wakeline_status_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The console cannot read the status. ./cdc status names the server."
          runbook: lost-connections

      # This covers the causes that have no rule of their own, and so waits longer than those.
      - alert: WakelineTableUnhealthy
        expr: >-
          max by (cluster, table) (wakeline_table_healthy) == 0
          unless on (cluster, table) wakeline_table_paused == 1
          unless on (cluster) max by (cluster) (wakeline_status_up) == 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is unhealthy. ./cdc status names the cause."
          runbook: a-backlog-grows

      - alert: WakelineAgentSilent
        expr: >-
          max by (cluster, table) (wakeline_table_silent_nodes) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A live replica of {{ $labels.table }} has a silent agent."
          runbook: a-node-is-silent

      - alert: WakelineAgentBehind
        expr: >-
          max by (cluster, table) (wakeline_table_source_latency_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An agent is over a minute behind its commit log for {{ $labels.table }}."
          runbook: a-backlog-grows

      - alert: WakelineNothingReading
        expr: >-
          max by (cluster, table, stage) (wakeline_stage_attached) == 0
          unless on (cluster, table) wakeline_table_paused == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.stage }} consumes {{ $labels.table }}."
          runbook: a-backlog-grows

      - alert: WakelineStageFailing
        expr: >-
          max by (cluster, table, stage) (wakeline_stage_errors) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} of {{ $labels.table }} keeps retrying. ./cdc status names the cause."
          runbook: lost-connections

      - alert: WakelineEngineBehind
        expr: >-
          max by (cluster, table) (wakeline_stage_lag_seconds{stage="engine"}) > 60
          unless on (cluster, table) wakeline_table_paused == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The data topic of {{ $labels.table }} is over a minute behind the table."
          runbook: a-backlog-grows

      - alert: WakelineSinkBehind
        expr: >-
          max by (cluster, table, stage) (
            wakeline_stage_lag_seconds{stage!="engine"}
            - ignoring (stage) group_left wakeline_stage_lag_seconds{stage="engine"}
          ) > 60
          unless on (cluster, table) wakeline_table_paused == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} of {{ $labels.table }} is over a minute behind its data topic."
          runbook: a-backlog-grows

      - alert: WakelineDeadLetters
        expr: >-
          max by (cluster, table) (wakeline_table_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has open dead letters, so its index lacks rows."
          runbook: dead-letters

      - alert: WakelineIndexDiffers
        expr: >-
          max by (cluster, table) (wakeline_validation_differences) > 0
        labels: {severity: warning}
        annotations:
          summary: "Validation has confirmed that the index of {{ $labels.table }} differs from the table."
          runbook: the-index-differs-from-the-table

      - alert: WakelineValidationStalled
        expr: >-
          max by (cluster, table) (wakeline_validation_stalled) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The validation of {{ $labels.table }} fails or is overdue. ./cdc status names the cause."
          runbook: the-index-differs-from-the-table

  # The console sees an agent only through Pulsar, and cdc_raw fills while Pulsar is unreachable.
  # These rules therefore use the JMX exporter (jmx-exporter.yaml) on each Cassandra node.
  - name: wakeline-agent
    rules:
      - alert: WakelineAgentMissing
        expr: >-
          absent(wakeline_agent_tables)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No Cassandra node reports an agent."
          runbook: a-node-is-silent

      - alert: WakelineAgentBlocked
        expr: >-
          wakeline_agent_blocked_tables > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The agent on {{ $labels.instance }} cannot publish to Pulsar."
          runbook: lost-connections

      - alert: WakelineCdcRawFilling
        expr: >-
          wakeline_agent_raw_bytes / wakeline_agent_raw_limit_bytes > 0.5
          or wakeline_agent_raw_seconds_left >= 0 < 3600
          or wakeline_node_cdc_raw_bytes / wakeline_node_cdc_raw_limit_bytes > 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "cdc_raw on {{ or $labels.node $labels.instance }} is half full, or will be full within an hour."
          runbook: cdc_raw-is-filling

      # The last three lines apply only where Prometheus also scrapes the engine's own metrics. Its
      # series starts at its first gap, which increase() alone would miss.
      - alert: WakelineGap
        expr: >-
          increase(wakeline_agent_gaps[15m]) > 0
          or increase({__name__=~"pulsar_(source|function)_user_metric__sum", metric="gaps"}[15m]) > 0
          or {__name__=~"pulsar_(source|function)_user_metric__sum", metric="gaps"} > 0
          unless {__name__=~"pulsar_(source|function)_user_metric__sum", metric="gaps"} offset 15m
        labels: {severity: warning}
        annotations:
          summary: "Part of a log was lost, and tables are being resynced."
          runbook: a-log-was-purged
