-- name: category_labels
SELECT DISTINCT ON (category_id) category_id, label
FROM category_version WHERE from_release <= :release
ORDER BY category_id, from_release DESC;

-- name: count_prices
SELECT count(*) AS prices, max(observed_on) AS last_day FROM snapshot_observation
WHERE release_id = :release AND only_month IS NULL AND month = :month;

-- name: prices_of_days
SELECT
    observed_on, retailer, product_id, sku, name, price, currency, quantity, unit, unit_price,
    category_id, category_label, code, is_multibuy, release_id
FROM snapshot_price
WHERE release_id = :release AND only_month IS NULL AND month = :month
    AND observed_on BETWEEN :first AND :last
ORDER BY observed_on, product_id;
