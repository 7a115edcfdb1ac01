apiVersion: apps/v1
kind: Deployment
metadata:
  name: uptake-intake
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: intake}
  template:
    metadata:
      labels: {app.kubernetes.io/component: intake}
    spec:
      containers:
        - name: uptake
          env:
            - {name: UPTAKE_ROLE, value: intake}
          # Not /readyz, which also fails while the records are unreadable. A restart does not mend that.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            periodSeconds: 5
            failureThreshold: 24
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
      volumes:
        - {name: data, emptyDir: {}}
