# A policy can't name a host, so these go by port. Add a "to" with an ipBlock if you know the range.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: hiroba}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
---
# For --jwks-url.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-identity-provider
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: broker}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
