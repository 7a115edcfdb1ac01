# promtool test rules alerts.test.yml
# In each test, instance "a" is in trouble and the others are near it but sound.
rule_files: [alerts.yml]

tests:
  - name: down for two minutes, but not for one, and not another job
    interval: 1m
    input_series:
      - {series: 'up{job="uptake", instance="a"}', values: 1 0x5}
      - {series: 'up{job="uptake", instance="b"}', values: 1 1 1 0 1 1}
      - {series: 'up{job="kafka", instance="c"}', values: 0x6}
    alert_rule_test:
      - {alertname: UptakeDown, eval_time: 2m}
      - alertname: UptakeDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: uptake, instance: a, severity: critical}
            exp_annotations: {summary: a cannot be scraped. Its last log line says why it stopped.}

  - name: no target at all
    interval: 1m
    alert_rule_test:
      - alertname: UptakeDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Uptake cannot be scraped. Its last log line says why it stopped.}

  - name: three restarts, but not one
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="uptake", instance="a"}', values: 0 60 _ 180 240}
      - {series: 'process_start_time_seconds{job="uptake", instance="b"}', values: 0 0 120 120 120}
    alert_rule_test:
      - alertname: UptakeRestarting
        eval_time: 4m
        exp_alerts:
          - exp_labels: {job: uptake, instance: a, severity: critical}
            exp_annotations: {summary: a keeps restarting. Read the end of its previous log.}

  - name: stalled, but not while starting, when the timestamp is still zero
    interval: 1m
    input_series:
      - {series: 'uptake_intake_progress_timestamp_seconds{instance="a"}', values: 0x10}
      - {series: 'uptake_intake_progress_timestamp_seconds{instance="b"}', values: 0+60x10}
      - {series: 'uptake_engine_progress_timestamp_seconds{instance="a"}', values: 0 60x10}
      - {series: 'uptake_engine_progress_timestamp_seconds{instance="b"}', values: _x7 0 0 0 600}
    alert_rule_test:
      - alertname: UptakeIntakeStalled
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: a is not writing to the adoption log. Run uptake doctor.}
      - alertname: UptakeEngineStalled
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: a is taking nothing from the adoption log. Check that intake runs.}

  - name: lag that lasts, but not a burst, nor a backlog that is seconds of work
    interval: 1m
    input_series:
      - {series: 'uptake_intake_lag_records{instance="a"}', values: 50000x20}
      - {series: 'uptake_records_total{instance="a"}', values: 0+6000x20}
      - {series: 'uptake_intake_lag_records{instance="b"}', values: 50000x20}
      - {series: 'uptake_records_total{instance="b"}', values: 0+600000x20}
      - {series: 'uptake_engine_lag_records{instance="a"}', values: 400+100x20}
      - {series: 'uptake_engine_lag_records{instance="b"}', values: 0x10 9000x10}
    alert_rule_test:
      - alertname: UptakeIntakeLag
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: a has over two minutes of reading ahead of it. Add intake workers.}
      - alertname: UptakeEngineLag
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a is behind the adoption log, so predictions are late. Check its CPU."}

  - name: a stale checkpoint, allowing for one that is slow to write
    interval: 1m
    input_series:
      - {series: 'uptake_checkpoint_timestamp_seconds{instance="a"}', values: 0x25}
      - {series: 'uptake_checkpoint_duration_seconds{instance="a"}', values: 1x25}
      - {series: 'uptake_checkpoint_timestamp_seconds{instance="b"}', values: 0x25}
      - {series: 'uptake_checkpoint_duration_seconds{instance="b"}', values: 150x25}
    alert_rule_test:
      - {alertname: UptakeCheckpointStale, eval_time: 15m}
      - alertname: UptakeCheckpointStale
        eval_time: 25m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "a has no recent checkpoint, so a restart will be slow. Check its disk."}

  - name: a share of dead letters, and a topic gone quiet, each for a whole deployment
    interval: 1m
    input_series:
      - {series: 'uptake_records_total{job="uptake", instance="a"}', values: 0+1000x35}
      - {series: 'uptake_dead_letters_total{job="uptake", instance="a"}', values: 0+50x35}
      - {series: 'uptake_records_total{job="uptake", instance="spare"}', values: 0x35}
      - {series: 'uptake_records_total{job="uptake-clean"}', values: 0+1000x35}
      - {series: 'uptake_dead_letters_total{job="uptake-clean"}', values: 0+5x35}
      - {series: 'uptake_records_total{job="uptake-quiet"}', values: 700x35}
      - {series: 'uptake_dead_letters_total{job="uptake-quiet"}', values: 700x35}
    alert_rule_test:
      - alertname: UptakeDeadLetters
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: uptake, severity: warning}
            exp_annotations: {summary: 5% of records cannot be read. The dead-letter topic says why.}
      - alertname: UptakeNoPosts
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: uptake-quiet, severity: warning}
            exp_annotations: {summary: No record has arrived for half an hour. Check whatever writes to the topic of posts.}

  - name: under the baseline, once enough predictions are graded
    interval: 1m
    input_series:
      - {series: 'uptake_precision_at_10{instance="a", predictor="uptake"}', values: 0.05x70}
      - {series: 'uptake_precision_at_10{instance="a", predictor="frequency"}', values: 0.08x70}
      - {series: 'uptake_graded_predictions_total{instance="a"}', values: 2000x70}
      - {series: 'uptake_precision_at_10{instance="b", predictor="uptake"}', values: 0.3x70}
      - {series: 'uptake_precision_at_10{instance="b", predictor="frequency"}', values: 0.08x70}
      - {series: 'uptake_graded_predictions_total{instance="b"}', values: 2000x70}
      - {series: 'uptake_precision_at_10{instance="c", predictor="uptake"}', values: 0x70}
      - {series: 'uptake_precision_at_10{instance="c", predictor="frequency"}', values: 0.1x70}
      - {series: 'uptake_graded_predictions_total{instance="c"}', values: 20x70}
    alert_rule_test:
      - {alertname: UptakeAccuracyUnderBaseline, eval_time: 50m}
      - alertname: UptakeAccuracyUnderBaseline
        eval_time: 65m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: a predicts worse than naming the most active users. Run uptake evaluate.}

  - name: a gap at start, then one while running, each for an hour
    interval: 1m
    input_series:
      - {series: 'uptake_gaps_total{instance="a"}', values: 1x79 2x80}
      - {series: 'process_start_time_seconds{instance="a"}', values: 0x160}
      - {series: 'uptake_gaps_total{instance="b"}', values: 0x160}
      - {series: 'process_start_time_seconds{instance="b"}', values: 0x160}
    alert_rule_test:
      - alertname: UptakeGap
        eval_time: 1m
        exp_alerts: &gap
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: a went on without some posts. Its log says which; check retention.}
      - {alertname: UptakeGap, eval_time: 70m}
      - {alertname: UptakeGap, eval_time: 81m, exp_alerts: *gap}
      - {alertname: UptakeGap, eval_time: 150m}
