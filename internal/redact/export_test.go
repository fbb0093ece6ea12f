package redact

const MaxInflated = maxInflated
