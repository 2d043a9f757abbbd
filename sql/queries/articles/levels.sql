-- name: levels_are_current
SELECT EXISTS (SELECT FROM price_level_refresh WHERE release_id = :release);

-- name: clear_levels
DELETE FROM price_level;
DELETE FROM price_level_refresh;
INSERT INTO price_level_refresh VALUES (:release);

-- name: shared_prices
-- An article counts in the category of its first product. If a price has no size, all are for a pack.
SELECT
    article_id, coalesce(first_value(category_id) OVER (article ORDER BY product_id), 0) AS category_id,
    coalesce(currency, '') AS currency, retailer_id,
    ln(price::float8 / CASE
        WHEN bool_and(coalesce(quantity > 0, false)) OVER article AND min(unit) OVER article = max(unit) OVER article
        THEN quantity::float8 ELSE 1
    END) AS log_price
FROM (
    SELECT article_id FROM article_member WHERE to_release IS NULL GROUP BY article_id HAVING count(*) > 1
) shared
JOIN pub.article_product USING (article_id)
JOIN product USING (product_id)
JOIN product_state USING (product_id)
JOIN listing USING (product_id, listing_id)
LEFT JOIN live_assignment USING (name_id)
WHERE is_current
WINDOW article AS (PARTITION BY article_id, currency);

-- name: levels
SELECT category_id, coalesce(category_label, 'all') AS category, retailer, currency, level, articles
FROM pub.price_level
ORDER BY category_id NULLS FIRST, currency, level, retailer;
