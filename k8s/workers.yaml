apiVersion: apps/v1
kind: Deployment
metadata:
  name: cpu-worker
spec:
  selector:
    matchLabels: { app: nearword-cpu-worker }
  template:
    metadata:
      labels: { app: nearword-cpu-worker }
    spec:
      containers:
        - name: nearword
          image: nearword-worker
          args: [worker, --queue, cpu]
          env: # workers read untrusted files, and need no keys
            - { name: NEARWORD_WRITE_KEYS, value: "" }
            - { name: NEARWORD_READ_KEYS, value: "" }
          resources: # a job takes its threads and its memory bound from these limits
            requests: { cpu: "4", memory: 8Gi, ephemeral-storage: 50Gi }
            limits: { cpu: "4", memory: 8Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpu-worker
spec:
  selector:
    matchLabels: { app: nearword-gpu-worker }
  strategy:
    type: Recreate # a new pod needs the old one's GPU
  template:
    metadata:
      labels: { app: nearword-gpu-worker }
    spec:
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      containers:
        - name: nearword
          image: nearword-worker
          args: [worker, --queue, gpu]
          env:
            - { name: NEARWORD_WRITE_KEYS, value: "" }
            - { name: NEARWORD_READ_KEYS, value: "" }
          resources:
            requests: { cpu: "4", memory: 16Gi, ephemeral-storage: 50Gi }
            limits: { cpu: "4", memory: 16Gi, nvidia.com/gpu: 1 }
