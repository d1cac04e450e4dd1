# For `promtool test rules`. Two processes give each figure, and must not be added together.
rule_files: [../../examples/prometheus-rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: nixie_workers{instance="a"}
        values: 1x60
      - series: nixie_oldest_waiting_age_seconds{instance="a", destination="slow"}
        values: 1000x60
      - series: nixie_oldest_waiting_age_seconds{instance="a", destination="paused"}
        values: 1000x60
      - series: nixie_destination_paused{instance="a", destination="paused"}
        values: 1x60
      - series: nixie_attempts_total{instance="a", destination="flaky", traffic="live"}
        values: 0+20x60
      - series: nixie_deliveries_attempted_total{instance="a", destination="flaky", traffic="live"}
        values: 0+10x60
      - series: nixie_retries_exhausted_total{instance="a", destination="down", traffic="live"}
        values: 0x55 1x5
      - series: nixie_completions_total{instance="a", destination="mute", traffic="live", outcome="unknown"}
        values: 0+1x60
      - series: nixie_completions_total{instance="a", destination="mute", traffic="live", outcome="confirmed"}
        values: 0+9x60
      - series: nixie_dead_letters{instance="a", owner="small", state="open"}
        values: 600x60
      - series: nixie_dead_letters{instance="b", owner="small", state="open"}
        values: 600x60
      - series: nixie_dead_letters{instance="a", owner="large", state="open", category="expired"}
        values: 600x60
      - series: nixie_dead_letters{instance="a", owner="large", state="open", category="unclassified"}
        values: 600x60
    promql_expr_test:
      - expr: count by (alertname, destination, owner) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="NixieEventsWaitTooLong", destination="slow"}', value: 1 }
          - { labels: '{alertname="NixieRetriesHideFailures", destination="flaky"}', value: 1 }
          - { labels: '{alertname="NixieRetriesExhausted", destination="down"}', value: 1 }
          - { labels: '{alertname="NixieProcessingIncomplete", destination="mute"}', value: 1 }
          - { labels: '{alertname="NixieBacklogLarge", owner="large"}', value: 1 }
