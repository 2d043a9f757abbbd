-- Unit prices by category in the latest month. Units and currencies are never mixed.
SELECT
    category_label,
    currency,
    unit,
    count(DISTINCT product_id) AS products,
    round(percentile_cont(0.5) WITHIN GROUP (ORDER BY unit_price)::numeric, 2) AS median_unit_price
FROM pub.price
WHERE observed_on >= (SELECT date_trunc('month', max(last_seen))::date FROM pub.product)
    AND unit_price IS NOT NULL
GROUP BY category_label, currency, unit
ORDER BY products DESC;
