# The live loop on one machine:
#   RAY_AUTH_TOKEN=$(openssl rand -hex 32) docker compose -f deploy/compose.yaml up --build
name: setphrase

x-ray-node: &ray-node
  build: { context: .., dockerfile: deploy/Dockerfile, target: train }
  environment:
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?Set RAY_AUTH_TOKEN to a long random string}
  volumes: ["data:/data"]
  shm_size: 1gb
  init: true
  restart: unless-stopped

services:
  kafka:
    image: apache/kafka:4.2.0
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:29092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:29092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      # It also makes the input topic.
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:29092 --create --if-not-exists --topic text --partitions 4
      interval: 30s
      start_period: 60s

  ray-head:
    <<: *ray-node
    command: ray start --block --head --num-cpus 0 --dashboard-host 0.0.0.0
    ports: ["127.0.0.1:8265:8265"]

  ray-worker:
    <<: *ray-node
    # Ingest keeps two of these, so a refresh has the others even on a machine with two cores.
    command: ray start --block --address ray-head:6379 --num-cpus 4
    depends_on: [ray-head]

  # A Ray driver must be on a node, so these two each join the cluster as one without CPUs.
  ingest:
    <<: *ray-node
    command: >-
      sh -c "ray start --address ray-head:6379 --num-cpus 0 &&
      exec setphrase ingest --broker kafka:29092 --topic text -o /data/live.store
      --address auto --workers 2 --retain 30d --trends trends"
    depends_on:
      kafka: { condition: service_healthy }
      ray-worker: { condition: service_started }

  refresh:
    <<: *ray-node
    command: >-
      sh -c "ray start --address ray-head:6379 --num-cpus 0 &&
      exec setphrase refresh /data/live.store -o /data/live.model --every 10m --address auto"
    depends_on: [ingest]

  # It restarts until the first refresh has made the model, and never needs Ray.
  stream:
    build: { context: .., dockerfile: deploy/Dockerfile, target: stream }
    command: stream --broker kafka:29092 --topic text --output labelled --model /data/live.model --metrics 0.0.0.0:9108
    ports: ["127.0.0.1:9108:9108"]
    volumes: ["data:/data:ro"]
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      kafka: { condition: service_healthy }

volumes:
  data:
  kafka:
