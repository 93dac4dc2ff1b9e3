# Writes the row topic and the diff topic of every table whose definition asks for them.
# From the repository's root:
#   pulsar-admin functions create --function-config-file deploy/pulsar/row-function.yaml
# See docs/row-topics.md. All settings are in docs/settings.md.
tenant: public
namespace: default
name: wakeline-rows
jar: row-function/target/row-function.nar
className: io.wakeline.rows.function.RowFunction
parallelism: 1
# This topic stays empty. It names the namespace of the data topics.
inputs:
  - persistent://public/astracdc/wakeline-rows
retainOrdering: true
# The function's subscriptions on the data topics outlive it, and keep their positions.
cleanupSubscription: true
userConfig:
  # With it, the function creates its topics and turns on their compaction.
  adminUrl: http://127.0.0.1:8080
  # Without ./cdc apply, define the tables here:
  # tables: {shop.products: {rowTopic: true, diffTopic: true}}
