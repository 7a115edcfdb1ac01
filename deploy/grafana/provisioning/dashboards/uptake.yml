apiVersion: 1
providers:
  - name: uptake
    type: file
    options:
      path: /etc/grafana/dashboards
