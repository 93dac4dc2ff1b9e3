# Run with: promtool test rules alerts-test.yaml
# Each alert must be pending or silent at first, then fire only for the failing series, and then clear.
rule_files: [../../../../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: WakelineConsoleMissing
    interval: 1m
    input_series:
      - {series: 'wakeline_status_up', values: 1x4 stale _x29 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineConsoleMissing}
      - eval_time: 10m
        alertname: WakelineConsoleMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No console is scraped, so no table is monitored or validated."
              runbook: the-console-is-missing
      - {eval_time: 40m, alertname: WakelineConsoleMissing}

  - name: WakelineServerUnreachable
    interval: 1m
    input_series:
      - {series: 'wakeline_status_up{cluster="a"}', values: 1x4 0x29 1x10}
      - {series: 'wakeline_status_up{cluster="b", instance="first"}', values: 0x45}
      - {series: 'wakeline_status_up{cluster="b", instance="second"}', values: 1x45}
    alert_rule_test:
      - {eval_time: 6m, alertname: WakelineServerUnreachable}
      - eval_time: 7m
        alertname: WakelineServerUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, cluster: a}
            exp_annotations:
              summary: "The console cannot read the status. ./cdc status names the server."
              runbook: lost-connections
      - {eval_time: 40m, alertname: WakelineServerUnreachable}

  - name: WakelineTableUnhealthy
    interval: 1m
    input_series:
      - {series: 'wakeline_table_healthy{table="ks.bad"}', values: 1x4 0x29 1x10}
      - {series: 'wakeline_table_healthy{table="ks.good"}', values: 1x45}
      - {series: 'wakeline_table_healthy{table="ks.paused"}', values: 0x45}
      - {series: 'wakeline_table_paused{table="ks.paused"}', values: 1x45}
      - {series: 'wakeline_status_up', values: 1x45}
      - {series: 'wakeline_status_up{cluster="down"}', values: 0x45}
      - {series: 'wakeline_table_healthy{cluster="down", table="ks.t"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 24m, alertname: WakelineTableUnhealthy}
      - eval_time: 25m
        alertname: WakelineTableUnhealthy
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "ks.bad is unhealthy. ./cdc status names the cause."
              runbook: a-backlog-grows
      - {eval_time: 40m, alertname: WakelineTableUnhealthy}

  - name: WakelineAgentSilent
    interval: 1m
    input_series:
      - {series: 'wakeline_table_silent_nodes{table="ks.bad"}', values: 0x4 1x29 0x10}
      - {series: 'wakeline_table_silent_nodes{table="ks.good"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineAgentSilent}
      - eval_time: 10m
        alertname: WakelineAgentSilent
        exp_alerts:
          - exp_labels: {severity: critical, table: ks.bad}
            exp_annotations:
              summary: "A live replica of ks.bad has a silent agent."
              runbook: a-node-is-silent
      - {eval_time: 40m, alertname: WakelineAgentSilent}

  - name: WakelineAgentBehind
    interval: 1m
    input_series:
      - {series: 'wakeline_table_source_latency_seconds{table="ks.bad"}', values: 60x4 61x29 60x10}
      - {series: 'wakeline_table_source_latency_seconds{table="ks.good"}', values: 60x45}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineAgentBehind}
      - eval_time: 10m
        alertname: WakelineAgentBehind
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "An agent is over a minute behind its commit log for ks.bad."
              runbook: a-backlog-grows
      - {eval_time: 40m, alertname: WakelineAgentBehind}

  - name: WakelineNothingReading
    interval: 1m
    input_series:
      - {series: 'wakeline_stage_attached{table="ks.bad", stage="sink"}', values: 1x4 0x29 1x10}
      - {series: 'wakeline_stage_attached{table="ks.good", stage="sink"}', values: 1x45}
      - {series: 'wakeline_stage_attached{table="ks.paused", stage="sink"}', values: 0x45}
      - {series: 'wakeline_table_paused{table="ks.paused"}', values: 1x45}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineNothingReading}
      - eval_time: 10m
        alertname: WakelineNothingReading
        exp_alerts:
          - exp_labels: {severity: critical, table: ks.bad, stage: sink}
            exp_annotations:
              summary: "No sink consumes ks.bad."
              runbook: a-backlog-grows
      - {eval_time: 40m, alertname: WakelineNothingReading}

  - name: WakelineStageFailing
    interval: 1m
    input_series:
      - {series: 'wakeline_stage_errors{table="ks.bad", stage="sink"}', values: 0x4 1x29 0x10}
      - {series: 'wakeline_stage_errors{table="ks.good", stage="sink"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineStageFailing}
      - eval_time: 10m
        alertname: WakelineStageFailing
        exp_alerts:
          - exp_labels: {severity: critical, table: ks.bad, stage: sink}
            exp_annotations:
              summary: "The sink of ks.bad keeps retrying. ./cdc status names the cause."
              runbook: lost-connections
      - {eval_time: 40m, alertname: WakelineStageFailing}

  - name: WakelineEngineBehind
    interval: 1m
    input_series:
      - {series: 'wakeline_stage_lag_seconds{table="ks.bad", stage="engine"}', values: 5x4 61x29 5x10}
      - {series: 'wakeline_stage_lag_seconds{table="ks.good", stage="engine"}', values: 5x45}
      - {series: 'wakeline_stage_lag_seconds{table="ks.good", stage="sink"}', values: 900x45}
      - {series: 'wakeline_stage_lag_seconds{table="ks.paused", stage="engine"}', values: 900x45}
      - {series: 'wakeline_table_paused{table="ks.paused"}', values: 1x45}
    alert_rule_test:
      - {eval_time: 19m, alertname: WakelineEngineBehind}
      - eval_time: 20m
        alertname: WakelineEngineBehind
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "The data topic of ks.bad is over a minute behind the table."
              runbook: a-backlog-grows
      - {eval_time: 40m, alertname: WakelineEngineBehind}

  - name: WakelineSinkBehind
    interval: 1m
    input_series:
      - {series: 'wakeline_stage_lag_seconds{table="ks.bad", stage="sink"}', values: 5x4 66x29 5x10}
      - {series: 'wakeline_stage_lag_seconds{table="ks.bad", stage="engine"}', values: 5x45}
      - {series: 'wakeline_stage_lag_seconds{table="ks.good", stage="sink"}', values: 905x45}
      - {series: 'wakeline_stage_lag_seconds{table="ks.good", stage="row-function"}', values: 905x45}
      - {series: 'wakeline_stage_lag_seconds{table="ks.good", stage="engine"}', values: 900x45}
    alert_rule_test:
      - {eval_time: 19m, alertname: WakelineSinkBehind}
      - eval_time: 20m
        alertname: WakelineSinkBehind
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad, stage: sink}
            exp_annotations:
              summary: "The sink of ks.bad is over a minute behind its data topic."
              runbook: a-backlog-grows
      - {eval_time: 40m, alertname: WakelineSinkBehind}

  - name: WakelineDeadLetters
    interval: 1m
    input_series:
      - {series: 'wakeline_table_dead_letters{table="ks.bad"}', values: 0x4 2x29 0x10}
      - {series: 'wakeline_table_dead_letters{table="ks.good"}', values: 0x45}
      - {series: 'wakeline_table_dead_letters{table="ks.bad", instance="second"}', values: 0x4 2x29 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: WakelineDeadLetters}
      - eval_time: 5m
        alertname: WakelineDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "ks.bad has open dead letters, so its index lacks rows."
              runbook: dead-letters
      - {eval_time: 40m, alertname: WakelineDeadLetters}

  - name: WakelineIndexDiffers
    interval: 1m
    input_series:
      - {series: 'wakeline_validation_differences{table="ks.bad"}', values: 0x4 1x29 0x10}
      - {series: 'wakeline_validation_differences{table="ks.good"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 4m, alertname: WakelineIndexDiffers}
      - eval_time: 5m
        alertname: WakelineIndexDiffers
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "Validation has confirmed that the index of ks.bad differs from the table."
              runbook: the-index-differs-from-the-table
      - {eval_time: 40m, alertname: WakelineIndexDiffers}

  - name: WakelineValidationStalled
    interval: 1m
    input_series:
      - {series: 'wakeline_validation_stalled{table="ks.bad"}', values: 0x4 1x29 0x10}
      - {series: 'wakeline_validation_stalled{table="ks.good"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 19m, alertname: WakelineValidationStalled}
      - eval_time: 20m
        alertname: WakelineValidationStalled
        exp_alerts:
          - exp_labels: {severity: warning, table: ks.bad}
            exp_annotations:
              summary: "The validation of ks.bad fails or is overdue. ./cdc status names the cause."
              runbook: the-index-differs-from-the-table
      - {eval_time: 40m, alertname: WakelineValidationStalled}

  - name: WakelineAgentMissing
    interval: 1m
    input_series:
      - {series: 'wakeline_agent_tables', values: 1x4 stale _x29 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: WakelineAgentMissing}
      - eval_time: 10m
        alertname: WakelineAgentMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No Cassandra node reports an agent."
              runbook: a-node-is-silent
      - {eval_time: 40m, alertname: WakelineAgentMissing}

  - name: WakelineAgentBlocked
    interval: 1m
    input_series:
      - {series: 'wakeline_agent_blocked_tables{instance="bad"}', values: 0x4 1x29 0x10}
      - {series: 'wakeline_agent_blocked_tables{instance="good"}', values: 0x45}
    alert_rule_test:
      - {eval_time: 6m, alertname: WakelineAgentBlocked}
      - eval_time: 7m
        alertname: WakelineAgentBlocked
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations:
              summary: "The agent on bad cannot publish to Pulsar."
              runbook: lost-connections
      - {eval_time: 40m, alertname: WakelineAgentBlocked}

  - name: WakelineCdcRawFilling
    interval: 1m
    input_series:
      - {series: 'wakeline_agent_raw_bytes{instance="full"}', values: 50x4 51x29 50x10}
      - {series: 'wakeline_agent_raw_limit_bytes{instance="full"}', values: 100x45}
      - {series: 'wakeline_agent_raw_seconds_left{instance="fast"}', values: -1x4 3599x29 -1x10}
      - {series: 'wakeline_node_cdc_raw_bytes{node="polled"}', values: 50x4 51x29 50x10}
      - {series: 'wakeline_node_cdc_raw_limit_bytes{node="polled"}', values: 100x45}
    alert_rule_test:
      - {eval_time: 6m, alertname: WakelineCdcRawFilling}
      - eval_time: 7m
        alertname: WakelineCdcRawFilling
        exp_alerts:
          - exp_labels: {severity: critical, instance: full}
            exp_annotations:
              summary: "cdc_raw on full is half full, or will be full within an hour."
              runbook: cdc_raw-is-filling
          - exp_labels: {severity: critical, instance: fast}
            exp_annotations:
              summary: "cdc_raw on fast is half full, or will be full within an hour."
              runbook: cdc_raw-is-filling
          - exp_labels: {severity: critical, node: polled}
            exp_annotations:
              summary: "cdc_raw on polled is half full, or will be full within an hour."
              runbook: cdc_raw-is-filling
      - {eval_time: 40m, alertname: WakelineCdcRawFilling}

  - name: WakelineGap
    interval: 1m
    input_series:
      - {series: 'wakeline_agent_gaps{instance="node"}', values: 0x4 1x40}
      - {series: 'pulsar_source_user_metric__sum{metric="gaps"}', values: _x5 1x40}
    alert_rule_test:
      - {eval_time: 4m, alertname: WakelineGap}
      - eval_time: 5m
        alertname: WakelineGap
        exp_alerts:
          - exp_labels: {severity: warning, instance: node}
            exp_annotations:
              summary: "Part of a log was lost, and tables are being resynced."
              runbook: a-log-was-purged
          - exp_labels: {severity: warning, metric: gaps}
            exp_annotations:
              summary: "Part of a log was lost, and tables are being resynced."
              runbook: a-log-was-purged
      - {eval_time: 40m, alertname: WakelineGap}
