# Turns the agent's JMX attributes into metrics: LagMillis becomes wakeline_agent_lag_millis.
# Give it to Prometheus's JMX exporter on each node, or add the rule to the file that you have:
#   -javaagent:jmx_prometheus_javaagent.jar=9404:jmx-exporter.yaml
includeObjectNames: ["io.wakeline:type=Agent"]
lowercaseOutputName: true
rules:
  - pattern: 'io.wakeline<type=Agent><>(\w+)'
    name: wakeline_agent_$1
    attrNameSnakeCase: true
    type: UNTYPED
