apiVersion: 1
providers:
  - name: wego
    type: file
    options: { path: /etc/dashboards }
