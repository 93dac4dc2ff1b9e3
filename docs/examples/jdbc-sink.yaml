# Keeps a SQL table equal to shop.orders, with Pulsar's own JDBC sink. See docs/row-consumers.md.
#   pulsar-admin sinks create --sink-config-file docs/examples/jdbc-sink.yaml
name: orders-sql
archive: builtin://jdbc-sqlite
inputSpecs:
  persistent://public/astracdc/rows-shop.orders:
    # Update the sink with "false" after its initial load, or it can miss deletes while it lags.
    consumerProperties: {readCompacted: "true"}
sourceSubscriptionPosition: Earliest
retainOrdering: true
processingGuarantees: EFFECTIVELY_ONCE
configs:
  jdbcUrl: jdbc:sqlite:/var/lib/shop.db
  tableName: orders
  key: id
  nonKey: customer,total
  insertMode: UPSERT
  nullValueAction: DELETE
