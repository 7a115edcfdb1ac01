# What both roles share. It patches the StatefulSet too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      # A Service named uptake would otherwise set UPTAKE_PORT to a tcp:// address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch  # or every mount makes the checkpoints readable by the group
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: uptake
          image: uptake
          args: [run]
          envFrom:
            - configMapRef: {name: uptake}
            - secretRef: {name: uptake-kafka, optional: true}
          env:
            - name: UPTAKE_TOKEN
              valueFrom:
                secretKeyRef: {name: uptake, key: token}
          ports:
            - {name: http, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            periodSeconds: 15
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/uptake}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/uptake/tls, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: tls
          secret: {secretName: uptake-tls, optional: true}
