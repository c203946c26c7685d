# A store has one writer, so the old pod goes before a new one starts.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: setphrase-ingest
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: setphrase-ingest }
  template:
    metadata:
      labels: { app: setphrase-ingest }
    spec:
      terminationGracePeriodSeconds: 120
      securityContext: { runAsNonRoot: true, runAsUser: 1000 }
      containers:
        - name: ingest
          image: setphrase:stream
          args:
            - ingest
            - --broker=kafka:9092
            - --topic=text
            - --output=s3://my-bucket/live.store
            - --commit-every=30s
            - --retain=30d
            - --metrics=0.0.0.0:9108
          envFrom:
            - secretRef: { name: setphrase-kafka }
            - secretRef: { name: setphrase-s3 }
          ports:
            - { name: metrics, containerPort: 9108 }
          livenessProbe:
            httpGet: { path: /health, port: metrics }
            initialDelaySeconds: 60
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 4Gi }
