apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set NEARWORD_PORT
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      # Migrating here keeps a long migration from failing the probes.
      initContainers:
        - name: migrate
          image: nearword-api
          args: [migrate]
          envFrom: &settings [secretRef: { name: nearword }]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext: &locked
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: &mounts
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      containers:
        - name: nearword
          envFrom: *settings
          securityContext: *locked
          volumeMounts: *mounts
      # Scratch space and the cache. Everything that lasts is in PostgreSQL and S3.
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
