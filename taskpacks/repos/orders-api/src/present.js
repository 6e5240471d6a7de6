/** An order as clients see it. */
export function presentOrder(row) {
  const lines = row.lines.map((line) => ({
    sku: line.sku,
    quantity: line.quantity,
    unitCents: line.price,
  }));
  return {
    id: row.id,
    status: row.state,
    placed_at: row.placed_at,
    shippedAt: row.shipped_at,
    customer: row.customer,
    lines,
    totalCents: lines.reduce((sum, line) => sum + line.unitCents, 0),
  };
}
