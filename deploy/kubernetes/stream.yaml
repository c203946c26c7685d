# The Secret setphrase-kafka holds SETPHRASE_KAFKA_SASL_USERNAME and the like.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: setphrase-stream
spec:
  replicas: 2
  selector:
    matchLabels: { app: setphrase-stream }
  template:
    metadata:
      labels: { app: setphrase-stream }
    spec:
      terminationGracePeriodSeconds: 40
      securityContext: { runAsNonRoot: true, runAsUser: 1000 }
      containers:
        - name: stream
          image: setphrase:stream
          args:
            - stream
            - --broker=kafka:9092
            - --topic=text
            - --output=labelled
            - --model=s3://my-bucket/live.model
            - --metrics=0.0.0.0:9108
          envFrom:
            - secretRef: { name: setphrase-kafka }
            - secretRef: { name: setphrase-s3 }
          ports:
            - { name: metrics, containerPort: 9108 }
          startupProbe:
            httpGet: { path: /health, port: metrics }
            failureThreshold: 18
          readinessProbe:
            httpGet: { path: /health, port: metrics }
          livenessProbe:
            httpGet: { path: /health, port: metrics }
            failureThreshold: 12
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 1Gi }
