# For the service, and for commands that are run as its user: sudo -u dejalog dejalog ...
# `dejalog serve --help` lists the keys. Secrets go in the file "environment", beside this one.
db: /var/lib/dejalog/kb.db

serve:
  listen: 127.0.0.1:8080
  # public_hosts: [kb.example.org]
  # trusted_proxies: [127.0.0.1]
  # require_token: true
  # refresh: 15m
