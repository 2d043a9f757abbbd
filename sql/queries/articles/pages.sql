-- name: levels_by_category
-- The whole catalogue first, then the categories with the most shared articles.
SELECT
    category_id, category_label, currency,
    json_object_agg(retailer, json_build_array(level, articles) ORDER BY level, retailer) AS shops
FROM pub.price_level
GROUP BY category_id, category_label, currency
ORDER BY category_id IS NOT NULL, sum(articles) DESC, category_id, currency
LIMIT :limit OFFSET :offset;

-- name: shared_articles
SELECT a.* FROM (
    SELECT article_id FROM article_member JOIN product_state USING (product_id) JOIN product USING (product_id)
    WHERE to_release IS NULL AND (CAST(:query AS text) IS NULL OR article_id IN (
        SELECT article_id FROM listing_key JOIN listing USING (listing_id) JOIN article_member USING (product_id)
        WHERE lexemes(words) @@ CAST(:query AS tsquery) AND to_release IS NULL
    )) AND (CAST(:category AS integer) IS NULL OR article_id IN (
        SELECT article_id FROM live_assignment JOIN listing USING (name_id) JOIN article_member m USING (product_id)
        WHERE category_id = :category AND m.to_release IS NULL
    ))
    GROUP BY article_id
    HAVING min(retailer_id) < max(retailer_id)
    ORDER BY article_id
    LIMIT :limit OFFSET :offset
) chosen
CROSS JOIN LATERAL (SELECT * FROM pub.article WHERE article_id = chosen.article_id LIMIT 1) a
ORDER BY article_id;

-- name: article
SELECT * FROM pub.article WHERE article_id = :id;

-- name: heir
-- Where the products of an article that has been emptied are now.
SELECT live.article_id FROM article_member was JOIN article_member live USING (product_id)
WHERE was.article_id = :id AND live.article_id <> :id AND live.to_release IS NULL
ORDER BY was.to_release DESC
LIMIT 1;

-- name: products_of_article
SELECT * FROM pub.article_product WHERE article_id = :id
ORDER BY NOT is_current, currency, unit_price, price, product_id;

-- name: prices_of_article
SELECT retailer, p.* FROM article_member m JOIN product USING (product_id) JOIN retailer USING (retailer_id)
CROSS JOIN LATERAL (
    SELECT observed_on, price::float8, currency, unit, unit_price::float8 FROM standing_price
    WHERE product_id = m.product_id
    ORDER BY observed_on DESC
    LIMIT :limit
) p
WHERE article_id = :id AND to_release IS NULL
ORDER BY observed_on, retailer;
