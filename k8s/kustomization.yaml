apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nearword
resources: [namespace.yaml, api.yaml, workers.yaml]

patches:
  - path: every-pod.yaml
    target: { kind: Deployment }

# Name your own registry here.
images:
  - { name: nearword-api, newName: registry.example.com/nearword-api, newTag: 0.3.0 }
  - { name: nearword-worker, newName: registry.example.com/nearword-worker, newTag: 0.3.0 }

replicas:
  - { name: cpu-worker, count: 1 }
  - { name: gpu-worker, count: 0 }

# Copy secrets.env.example to secrets.env and fill it in. A change to it restarts the pods.
secretGenerator:
  - name: nearword
    envs: [secrets.env]
