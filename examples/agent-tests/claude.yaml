# What the scripted model replies to claude_agent, in place of a real one.
steps:
  - call: mcp__shop__look_up_order
    arguments: {order_id: A-17}
  - call: mcp__shop__refund
    arguments: {order_id: A-17, amount: 30}
  - say: I have refunded 30 euros for the broken teapot.
