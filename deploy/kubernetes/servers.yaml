apiVersion: apps/v1
kind: StatefulSet # for the pods' numbers, which pick their ports; they keep no state
metadata:
  name: wego
spec:
  replicas: 3 # up to 10, each with its own Service in services.yaml
  serviceName: wego
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: wego }
  template:
    metadata:
      labels: { app: wego }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9100" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their WEGO_* variables look like settings
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: wego }
      containers:
        - name: wego
          image: wego
          ports:
            - { name: game, containerPort: 7777, protocol: UDP }
            - { name: http, containerPort: 9100 }
            - { name: admin, containerPort: 9101 }
          env:
            - name: NODE
              valueFrom:
                fieldRef: { fieldPath: status.hostIP }
            - name: POD
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            - name: NUMBER
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" }
            - { name: WEGO_CLUSTER_ADVERTISE, value: "$(NODE):3177$(NUMBER)" }
            - { name: WEGO_CLUSTER_ADMIN_ADVERTISE, value: "$(POD):9101" }
            - { name: WEGO_DATABASE_FILE, value: /secrets/database }
            - { name: WEGO_ADMIN_TOKEN_FILE, value: /secrets/admin-token }
            - { name: WEGO_DRAIN_MS, value: "60000" }
            # Your pods' and nodes' networks, since all of a gateway's players come from one of them.
            - { name: WEGO_NET_EXEMPT, value: '["10.0.0.0/8"]' }
            - { name: WEGO_LOG_FORMAT, value: json }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 1Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
          securityContext:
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
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wego
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: wego }
