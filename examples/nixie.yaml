# For `nixie apply`. Each entry takes the fields of its route in the API.
teams:
  - slug: payments
    name: Payments

destinations:
  - slug: billing
    url: https://billing.example.com/events
    team: payments
    sensitivity: customer_facing
    maxRatePerSecond: 50
    maskPaths: [/card/number]
    headers:
      authorization: Bearer ${BILLING_TOKEN}

endpoints:
  - slug: stripe
    scheme: stripe
    secrets:
      - ${STRIPE_SECRET}
    destinations: [billing]

collectors:
  - slug: orders-dlq
    kind: rabbitmq
    url: ${RABBITMQ_URL}
    queue: orders.dlq
    team: payments

rules:
  - slug: billing-429
    destination: billing
    q: status:429
    action: replay
    reason: Billing sheds load during its nightly close.
    maxPerDay: 100

alertChannels:
  - slug: payments-chat
    kind: teams
    url: ${TEAMS_WEBHOOK_URL}
    team: payments

traceLinks:
  - slug: jaeger
    name: Trace in Jaeger
    url: https://jaeger.example.com/trace/{traceId}
