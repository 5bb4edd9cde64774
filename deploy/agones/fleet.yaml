# Servers for arenas, which come and go with demand. docs/cluster.md says what they need.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: wego-arenas
  namespace: wego-arenas
spec:
  replicas: 2
  template:
    spec:
      ports:
        - { name: game, portPolicy: Dynamic, containerPort: 7777, protocol: UDP }
      health: { initialDelaySeconds: 15, periodSeconds: 5, failureThreshold: 3 }
      eviction: { safe: Always } # another server takes its battles over
      template:
        metadata:
          annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9100" }
        spec:
          enableServiceLinks: false # their WEGO_* variables look like settings
          terminationGracePeriodSeconds: 70
          securityContext:
            fsGroup: 65532
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: wego
              image: wego # where you pushed the image
              env:
                - name: POD
                  valueFrom:
                    fieldRef: { fieldPath: status.podIP }
                - { name: WEGO_CLUSTER_ADMIN_ADVERTISE, value: "$(POD):9101" }
                - { name: WEGO_CLUSTER_LOCATIONS, value: "false" }
                - { name: WEGO_DATABASE_FILE, value: /secrets/database }
                - { name: WEGO_ADMIN_TOKEN_FILE, value: /secrets/admin-token }
                - { name: WEGO_NET_EXEMPT, value: '["10.0.0.0/8"]' } # where the gateways are
                - { name: WEGO_DRAIN_MS, value: "60000" }
                - { name: WEGO_LOG_FORMAT, value: json }
              resources:
                requests: { cpu: 500m, memory: 256Mi }
                limits: { memory: 1Gi }
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: secrets, mountPath: /secrets, readOnly: true }
                - { name: data, mountPath: /data }
          volumes:
            - name: secrets
              secret: { secretName: wego, defaultMode: 0440 }
            - name: data
              emptyDir: {}
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: wego-arenas
  namespace: wego-arenas
spec:
  fleetName: wego-arenas
  policy:
    type: Buffer
    buffer: { bufferSize: 2, minReplicas: 2, maxReplicas: 20 }
