"""``webmagic serve``: the HTTP API, Prometheus metrics and the status page."""
