# Wakeline on the official images, for one machine and without logins. In a checkout, build first
# with ./cdc --version. Then, in this directory:
#   docker compose up --detach --wait
#   docker compose exec cassandra cqlsh        (create a keyspace and a table)
#   docker compose run --rm cdc enable ks1.tbl1 --wait
name: wakeline

services:
  cassandra:
    image: cassandra:5.0
    command:
      - bash
      - -c
      - |
        sed -i '/^cdc_enabled:/d' /etc/cassandra/cassandra.yaml
        printf '\ncdc_enabled: true\n' >>/etc/cassandra/cassandra.yaml
        exec docker-entrypoint.sh cassandra -f
    environment:
      JVM_EXTRA_OPTS: -javaagent:/wakeline/cdc-agent.jar=pulsarServiceUrl=pulsar://pulsar:6650
      MAX_HEAP_SIZE: 1G
    volumes:
      - ../../cdc-agent/target/cdc-agent.jar:/wakeline/cdc-agent.jar:ro
      - cassandra:/var/lib/cassandra
    ports: ["127.0.0.1:9042:9042"]
    healthcheck: &patient
      test: [CMD, cqlsh, -e, DESCRIBE CLUSTER]
      interval: 10s
      timeout: 20s
      retries: 30

  pulsar:
    image: apachepulsar/pulsar:4.0.7
    command: [bin/pulsar, standalone, --no-stream-storage, --advertised-address, pulsar]
    environment:
      PULSAR_MEM: -Xms512m -Xmx1g -XX:MaxDirectMemorySize=1g
    volumes:
      # In these directories the NARs are built in, and `enable` uses them by name.
      - ../../cdc-source-nar/target/cdc-source.nar:/pulsar/connectors/cdc-source.nar:ro
      - ../../es-sink/target/es-sink.nar:/pulsar/connectors/es-sink.nar:ro
      - ../../dedup-function/target/dedup-function.nar:/pulsar/functions/dedup-function.nar:ro
      - ../../row-function/target/row-function.nar:/pulsar/functions/row-function.nar:ro
      - pulsar:/pulsar/data
    ports: ["127.0.0.1:6650:6650", "127.0.0.1:8080:8080"]
    healthcheck:
      <<: *patient
      test: [CMD, bin/pulsar-admin, sources, list]

  elasticsearch:
    image: elasticsearch:8.19.21
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      <<: *patient
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]

  # The command runs inside the network, since the connectors get the addresses that it uses.
  cdc:
    image: eclipse-temurin:17-jre
    profiles: [command]
    entrypoint: [/wakeline/cdc]
    environment:
      WAKELINE_PULSAR_SERVICE_URL: pulsar://pulsar:6650
      WAKELINE_PULSAR_WEB_SERVICE_URL: http://pulsar:8080
      WAKELINE_SOURCE_CONTACT_POINTS: cassandra
      WAKELINE_SINK_ELASTIC_SEARCH_URL: http://elasticsearch:9200
    volumes:
      - ../../cdc:/wakeline/cdc:ro
      - ../../cdc-cli/target/lib:/wakeline/lib:ro
    depends_on:
      cassandra: {condition: service_healthy}
      pulsar: {condition: service_healthy}
      elasticsearch: {condition: service_healthy}

volumes:
  cassandra:
  pulsar:
  elasticsearch:
