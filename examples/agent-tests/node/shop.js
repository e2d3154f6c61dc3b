// What the two agents share: their instructions, and the shop that their tools act on.

export const instructions = "You are the shop's support agent. Look an order up before you refund it.";
const orders = { "A-17": { item: "teapot", paid: 30 } };
const refunds = [];

export function lookUpOrder({ order_id }) {
  return JSON.stringify(orders[order_id] ?? null);
}

export function refund({ order_id, amount }) {
  if (amount > orders[order_id].paid) return "That is more than was paid.";
  refunds.push({ order_id, amount });
  return "Refunded.";
}

export function report(answer) {
  console.log(JSON.stringify({ answer, refunds }));
}
