# Needs KubeRay 1.6 or later, and two Secrets: setphrase-ray (auth_token) and setphrase-s3
# (AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_DEFAULT_REGION).
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: setphrase
spec:
  rayVersion: "2.61.0"
  # The operator then gives the token to its own containers too, such as the one that workers wait in.
  authOptions: { mode: token, secretName: setphrase-ray }
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"
    template:
      spec:
        securityContext: { runAsNonRoot: true, runAsUser: 1000 }
        containers:
          - name: ray-head
            image: setphrase:train
            envFrom:
              - secretRef: { name: setphrase-s3 }
            resources:
              requests: { cpu: "1", memory: 4Gi }
              limits: { memory: 4Gi }
  workerGroupSpecs:
    - groupName: shards
      replicas: 2
      minReplicas: 1
      maxReplicas: 8
      rayStartParams:
        num-cpus: "4"
      template:
        spec:
          securityContext: { runAsNonRoot: true, runAsUser: 1000 }
          containers:
            - name: ray-worker
              image: setphrase:train
              envFrom:
                - secretRef: { name: setphrase-s3 }
              resources:
                requests: { cpu: "4", memory: 12Gi }
                limits: { memory: 12Gi }
