# Nothing comes in or goes out but DNS, and what the policies below and the overlay's allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-brokers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: broker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {hiroba/http: allowed}
      ports: [{port: 8080}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: world}
        - namespaceSelector:
            matchLabels: {hiroba/mqtt: allowed}
      ports: [{port: 1883}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: worlds-to-brokers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: world}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: broker}
      ports: [{port: 1883}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: hiroba}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {hiroba/metrics: allowed}
      ports: [{port: 9090}]
