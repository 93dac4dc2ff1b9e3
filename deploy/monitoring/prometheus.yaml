# Scrapes a console that was started with: ./cdc console --token-file token
# File names are relative to this file.
rule_files: [alerts.yaml]
global:
  scrape_interval: 15s
  evaluation_interval: 15s
scrape_configs:
  - job_name: wakeline
    authorization: {credentials_file: token}
    static_configs:
      - targets: ["127.0.0.1:8088"]
