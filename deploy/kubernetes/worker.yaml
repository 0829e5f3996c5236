# Needs: kubectl create secret generic laya-queue --from-literal=NATS_URL=nats://nats:4222 --from-literal=NATS_TOKEN=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: laya-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: laya-worker}
  template:
    metadata:
      labels: {app: laya-worker}
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false # a Service named laya would set LAYA_PORT to a URL
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - {name: cache, emptyDir: {}}
      containers:
        - name: laya
          image: laya # built from the Dockerfile; put your registry's name here
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          resources: # the CPU limit sets the number of threads
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 3Gi}
          volumeMounts:
            - {name: cache, mountPath: /cache}
          args: [worker, --model, english]
          envFrom:
            - secretRef: {name: laya-queue}
