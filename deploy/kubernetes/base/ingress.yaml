# The page, /v1 and MQTT over WebSocket. Metrics and profiles have a port that no Service names,
# and a broker that has trusted proxies refuses them on this one.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hiroba
spec:
  rules:
    - http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: hiroba
                port: {name: http}
