"""What the two agents share: their instructions, and the shop that their tools act on."""

import json

INSTRUCTIONS = "You are the shop's support agent. Look an order up before you refund it."
ORDERS = {"A-17": {"item": "teapot", "paid": 30}}
refunds = []


def look_up_order(order_id: str) -> str:
    return json.dumps(ORDERS.get(order_id))


def refund(order_id: str, amount: int) -> str:
    if amount > ORDERS[order_id]["paid"]:
        return "That is more than was paid."
    refunds.append({"order_id": order_id, "amount": amount})
    return "Refunded."


def report(answer: str) -> None:
    print(json.dumps({"answer": answer, "refunds": refunds}))
