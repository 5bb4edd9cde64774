apiVersion: apps/v1
kind: Deployment # a gateway keeps nothing, so a player can come back through any
metadata:
  name: wego-play
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels: { app: wego-play }
  template:
    metadata:
      labels: { app: wego-play }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9103" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: wego-play
          image: wego-play
          args:
            - --server=wego:7777 # the name has the address of each server
            - --proxy=10.0.0.0/8 # the network of your ingress controller's pods
            - --drain=20s
          ports:
            - { name: page, containerPort: 8080 }
            - { name: http, containerPort: 9103 }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 1536Mi }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service # for your ingress, which does TLS
metadata:
  name: wego-play
spec:
  selector: { app: wego-play }
  ports:
    - { name: page, port: 8080 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wego-play
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: wego-play }
