apiVersion: v1
kind: Service # for Prometheus, which finds each pod behind it
metadata:
  name: wego
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: wego }
  ports:
    - { name: http, port: 9100 }
---
apiVersion: v1
kind: Service # for your backend: any server answers for all
metadata:
  name: wego-admin
spec:
  selector: { app: wego }
  ports:
    - { name: admin, port: 9101 }
---
# Players are sent to one server in particular, and the restricted standard forbids host ports,
# so each pod has a node port. `Local` keeps players' addresses, which the limits count by.
# A draining server is not ready, and must still be reached by those whose battles it is finishing.
apiVersion: v1
kind: Service
metadata:
  name: wego-0
spec:
  type: NodePort
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: wego-0 }
  ports:
    - { name: game, protocol: UDP, port: 7777, nodePort: 31770 }
---
apiVersion: v1
kind: Service
metadata:
  name: wego-1
spec:
  type: NodePort
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: wego-1 }
  ports:
    - { name: game, protocol: UDP, port: 7777, nodePort: 31771 }
---
apiVersion: v1
kind: Service
metadata:
  name: wego-2
spec:
  type: NodePort
  externalTrafficPolicy: Local
  publishNotReadyAddresses: true
  selector: { statefulset.kubernetes.io/pod-name: wego-2 }
  ports:
    - { name: game, protocol: UDP, port: 7777, nodePort: 31772 }
