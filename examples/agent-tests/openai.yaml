# What the scripted model replies to openai_agent, in place of a real one.
steps:
  - call: look_up_order
    arguments: {order_id: A-17}
  - call: refund
    arguments: {order_id: A-17, amount: 30}
  - say: I have refunded 30 euros for the broken teapot.
