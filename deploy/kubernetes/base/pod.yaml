# What the Deployments of brokers and world services have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  # A successor is ready before each pod stops, so that players and worlds have somewhere to go.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 5
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Kubernetes would describe the Services in HIROBA_* variables, where the flags are read from.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hiroba
          image: hiroba:dev
          env:
            - name: HIROBA_LOG_FORMAT
              value: json
            - name: HIROBA_DATABASE_WAIT
              value: 2m
            - name: HIROBA_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: hiroba, key: database-url}
            - name: HIROBA_TOKEN_SECRET
              valueFrom:
                secretKeyRef: {name: hiroba, key: token-secret}
          # It answers from the start and through an outage of Postgres, which a restart wouldn't mend.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          # No CPU limit: throttling would hold up ticks. GOMEMLIMIT is to stay below the memory limit.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
