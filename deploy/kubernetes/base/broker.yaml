# pod.yaml has the rest of the Deployment, and the autoscaler sets its replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker
spec:
  selector:
    matchLabels: {app.kubernetes.io/component: broker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: broker}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/component: broker}
      containers:
        - name: hiroba
          args: [broker, "--mqtt=:1883", "--http=:8080", "--metrics=:9090"]
          envFrom:
            - configMapRef: {name: broker}
          ports:
            - {name: mqtt, containerPort: 1883}
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # Players must not arrive before the world services do, which find this pod through a DNS
          # cache that commonly keeps answers for 30 s.
          readinessProbe:
            initialDelaySeconds: 35
          # The ingress needs a moment to stop sending players here.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
---
# For players: any broker that is ready.
apiVersion: v1
kind: Service
metadata:
  name: hiroba
spec:
  selector: {app.kubernetes.io/component: broker}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: mqtt, port: 1883, targetPort: mqtt}
---
# For world services: the address of every broker, from before it takes players.
apiVersion: v1
kind: Service
metadata:
  name: brokers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: broker}
  ports:
    - {name: mqtt, port: 1883, targetPort: mqtt}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: broker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: broker}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: broker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: broker}
  minReplicas: 2
  maxReplicas: 10
  # Half, because a new broker takes only new connections, and one of two must carry all.
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
  behavior:
    # Each broker that goes makes its players connect again.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
