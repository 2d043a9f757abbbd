-- name: levels_are_current
SELECT EXISTS (SELECT FROM price_level_refresh WHERE release_id = :release);

-- name: clear_levels
DELETE FROM price_level;
DELETE FROM price_level_refresh;
INSERT INTO price_level_refresh VALUES (:release);

-- name: shared_prices
-- An article counts in the category of its first product. If a price has no size, all are for a pack.
WITH shared AS MATERIALIZED (
    SELECT * FROM (
        SELECT
            article_id, product_id, retailer_id,
            first_value(category_id) OVER (article ORDER BY product_id) AS category_id,
            min(retailer_id) OVER article < max(retailer_id) OVER article AS is_shared
        FROM article_member m
        JOIN product_state USING (product_id)
        JOIN product USING (product_id)
        JOIN (SELECT listing_id, name_id FROM listing) l USING (listing_id)
        LEFT JOIN live_assignment USING (name_id)
        WHERE m.to_release IS NULL
        WINDOW article AS (PARTITION BY article_id)
    ) members
    WHERE is_shared
), latest AS MATERIALIZED (
    SELECT * FROM shared CROSS JOIN LATERAL (
        SELECT price, currency, quantity, unit FROM standing_price
        WHERE product_id = shared.product_id AND observed_on >= (SELECT since FROM current_days)
        ORDER BY observed_on DESC
        LIMIT 1
    ) price
)
SELECT
    article_id, coalesce(category_id, 0) AS category_id, coalesce(currency, '') AS currency, retailer_id,
    ln(price::float8 / CASE
        WHEN bool_and(coalesce(quantity > 0, false)) OVER article AND min(unit) OVER article = max(unit) OVER article
        THEN quantity::float8 ELSE 1
    END) AS log_price
FROM latest
WINDOW article AS (PARTITION BY article_id, currency);

-- name: levels
SELECT category_id, coalesce(category_label, 'all') AS category, retailer, currency, level, articles
FROM pub.price_level
ORDER BY category_id NULLS FIRST, currency, level, retailer;
