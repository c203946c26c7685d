apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: setphrase-scan
spec:
  entrypoint: setphrase scan s3://my-bucket/corpus -o s3://my-bucket/corpus.store --workers 8
  clusterSelector:
    ray.io/cluster: setphrase
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      securityContext: { runAsNonRoot: true, runAsUser: 1000 }
      containers:
        - name: submitter
          image: setphrase:train
          env:
            - name: RAY_AUTH_TOKEN
              valueFrom: { secretKeyRef: { name: setphrase-ray, key: auth_token } }
