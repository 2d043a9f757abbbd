-- name: link_suggestions
SELECT * FROM pub.link_suggestion WHERE score >= CAST(:min_score AS real)
ORDER BY score DESC, new_product_id;

-- name: products_to_link
-- The month counts withdrawn feeds too, which a frozen month may still hold.
SELECT product_id, retailer, name, first_seen, (
    SELECT date_trunc('month', min(observed_on)::timestamp)::date FROM observation
    WHERE product_id = p.product_id
) AS month
FROM pub.product p
WHERE product_id = ANY(CAST(:products AS bigint[]));

-- name: standing_links
SELECT old_product_id, new_product_id, is_confirmed, decision_id FROM standing_link;
