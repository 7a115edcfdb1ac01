"""HTTP: metrics, health, the query API and the page."""
