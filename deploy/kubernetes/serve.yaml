# Needs: kubectl create secret generic laya-serve --from-literal=LAYA_API_KEY=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: laya-serve
spec:
  replicas: 2
  selector:
    matchLabels: {app: laya-serve}
  template:
    metadata:
      labels: {app: laya-serve}
    spec:
      terminationGracePeriodSeconds: 60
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
          args: [serve, --model, english]
          envFrom:
            - secretRef: {name: laya-serve}
          ports:
            - {name: http, containerPort: 8000}
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /ready, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            preStop:
              sleep: {seconds: 5} # while the Service stops sending requests here
---
apiVersion: v1
kind: Service
metadata:
  name: laya-serve
spec:
  selector: {app: laya-serve}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: laya-serve
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: laya-serve}
