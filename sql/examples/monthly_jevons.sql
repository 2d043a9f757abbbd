-- Month-on-month Jevons relatives by category, over products priced in both months.
WITH monthly AS (
    SELECT
        category_id,
        product_id,
        currency,
        unit,
        date_trunc('month', observed_on)::date AS month,
        avg(ln(coalesce(unit_price, price)::float8)) AS log_price
    FROM pub.price
    GROUP BY 1, 2, 3, 4, 5
)
SELECT
    c.label,
    now.month,
    round(exp(avg(now.log_price - before.log_price))::numeric, 4) AS relative,
    count(*) AS matched
FROM monthly now
JOIN monthly before
    ON (before.category_id, before.product_id) = (now.category_id, now.product_id)
    AND (before.currency, before.unit) IS NOT DISTINCT FROM (now.currency, now.unit)
    AND before.month = now.month - interval '1 month'
JOIN pub.category c ON c.category_id = now.category_id
GROUP BY c.label, now.month
ORDER BY c.label, now.month;
