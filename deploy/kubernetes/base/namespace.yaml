apiVersion: v1
kind: Namespace
metadata:
  name: hiroba
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcement only refuses pods. The warning comes sooner, when their Deployment is applied.
    pod-security.kubernetes.io/warn: restricted
