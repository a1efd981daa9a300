# For a trial: small pods, guests, and one Postgres with no standby and no backups.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hiroba

resources:
  - ../base
  - postgres.yaml

configMapGenerator:
  - name: broker
    behavior: merge
    literals:
      - HIROBA_GUESTS=true

patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 100m, memory: 128Mi}
  # Each pod takes up to 13 of Postgres's 100 connections.
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 2}
