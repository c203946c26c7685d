apiVersion: batch/v1
kind: CronJob
metadata:
  name: setphrase-refresh
spec:
  schedule: "0 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          securityContext: { runAsNonRoot: true, runAsUser: 1000 }
          containers:
            - name: submitter
              image: setphrase:train
              command:
                - sh
                - -c
                - >-
                  ray job submit --address http://setphrase-head-svc:8265 --
                  setphrase refresh s3://my-bucket/live.store -o s3://my-bucket/live.model
              env:
                - name: RAY_AUTH_TOKEN
                  valueFrom: { secretKeyRef: { name: setphrase-ray, key: auth_token } }
