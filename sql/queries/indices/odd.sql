-- name: clear_odd_prices
DELETE FROM odd_price WHERE decision_id IS NULL;

-- name: waiting_prices
SELECT
    month, product_id, retailer, name, previous_price, price, currency, unit, effect,
    month IN (SELECT month FROM pub.frozen_month) AS is_frozen
FROM pub.odd_price
WHERE status = 'waiting'
ORDER BY abs(effect) DESC, month DESC, product_id
LIMIT :limit OFFSET :offset;

-- name: rival_price_decision
SELECT decision_id, decided_by, summary
FROM price_decision JOIN standing_decision USING (decision_id)
WHERE product_id = :product AND month = :month;
