apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: uptake-engine
spec:
  serviceName: uptake-engine
  podManagementPolicy: Parallel  # no shard depends on another
  selector:
    matchLabels: {app.kubernetes.io/component: engine}
  template:
    metadata:
      labels: {app.kubernetes.io/component: engine}
    spec:
      containers:
        - name: uptake
          env:
            - {name: UPTAKE_ROLE, value: engine}
            - name: POD_INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
            - {name: UPTAKE_SHARD, value: $(POD_INDEX)/N}  # kustomization.yaml fills in N
          # Ten minutes, to compile the engine (half a minute on a free core) and load a large checkpoint.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
            periodSeconds: 5
            failureThreshold: 120
          # A checkpoint is written by a forked copy, which can come to hold as much as UPTAKE_MEMORY_GB again.
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 5Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}  # two checkpoints, and a third while it is written
---
# Each shard answers for its own hashtags, so it has a name of its own and there is no load balancer.
apiVersion: v1
kind: Service
metadata:
  name: uptake-engine
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: engine}
  ports:
    - {name: http, port: 9464, targetPort: http}
