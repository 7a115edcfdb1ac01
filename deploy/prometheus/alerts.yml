# Each deployment is one job, whose name starts with "uptake".
groups:
  - name: uptake
    rules:
      - alert: UptakeDown
        expr: up{job=~"uptake.*"} == 0 or absent(up{job=~"uptake.*"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ or $labels.instance "Uptake" }} cannot be scraped. Its last log line says why it stopped.'

      # A process that fails soon after each start is never down for long enough.
      - alert: UptakeRestarting
        expr: changes(process_start_time_seconds{job=~"uptake.*"}[30m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Read the end of its previous log."

      # Intake writes to the log every second even without posts, so a quiet topic stalls neither stage.
      - alert: UptakeIntakeStalled
        expr: time() - uptake_intake_progress_timestamp_seconds > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is not writing to the adoption log. Run uptake doctor."

      - alert: UptakeEngineStalled
        expr: time() - uptake_engine_progress_timestamp_seconds > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is taking nothing from the adoption log. Check that intake runs."

      - alert: UptakeIntakeLag
        expr: uptake_intake_lag_records > 1000 and uptake_intake_lag_records > 120 * rate(uptake_records_total[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has over two minutes of reading ahead of it. Add intake workers."

      - alert: UptakeEngineLag
        expr: uptake_engine_lag_records > 500
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is behind the adoption log, so predictions are late. Check its CPU."

      # The service spaces out checkpoints that are slow to write, so the limit grows with them.
      - alert: UptakeCheckpointStale
        expr: time() - uptake_checkpoint_timestamp_seconds > 900 + 20 * uptake_checkpoint_duration_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has no recent checkpoint, so a restart will be slow. Check its disk."

      - alert: UptakeDeadLetters
        expr: sum by (job) (rate(uptake_dead_letters_total[10m])) / sum by (job) (rate(uptake_records_total[10m])) > 0.01
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of records cannot be read. The dead-letter topic says why."

      - alert: UptakeNoPosts
        expr: sum by (job) (rate(uptake_records_total[10m])) == 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "No record has arrived for half an hour. Check whatever writes to the topic of posts."

      - alert: UptakeAccuracyUnderBaseline
        expr: |
          uptake_precision_at_10{predictor="uptake"} < ignoring (predictor) uptake_precision_at_10{predictor="frequency"}
          and ignoring (predictor) uptake_graded_predictions_total >= 500
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} predicts worse than naming the most active users. Run uptake evaluate."

      # A gap found at start is counted before the first scrape, so it never shows as an increase.
      - alert: UptakeGap
        expr: |
          increase(uptake_gaps_total[1h]) > 0
          or (uptake_gaps_total > 0 and time() - process_start_time_seconds < 3600)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} went on without some posts. Its log says which; check retention."
