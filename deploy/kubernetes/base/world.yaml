# pod.yaml has the rest of the Deployment, and the autoscaler sets its replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: world
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: world}
  template:
    metadata:
      labels: {app.kubernetes.io/component: world}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: world}
      containers:
        - name: hiroba
          args: [world, "--broker=mqtt://brokers:1883", --world=/worlds, "--metrics=:9090"]
          envFrom:
            - configMapRef: {name: world}
          ports:
            - {name: metrics, containerPort: 9090}
          volumeMounts:
            - {name: world-files, mountPath: /worlds, readOnly: true}
      volumes:
        - name: world-files
          configMap: {name: world-files}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: world
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: world}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: world
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: world}
  minReplicas: 2
  maxReplicas: 10
  # Half, because a new pod takes only worlds that are not running, and one of two must carry all.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
  behavior:
    # Each pod that goes pauses its worlds while they move.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
