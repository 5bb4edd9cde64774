# Three servers on one world, and two gateways. docs/cluster.md says which secret to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: wego
resources: [namespace.yaml, servers.yaml, services.yaml, gateways.yaml]
images:
  - { name: wego, newName: wego, newTag: latest } # where you pushed the image
  - { name: wego-play, newName: wego-play, newTag: latest }
