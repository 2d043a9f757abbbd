-- name: name_by_id
SELECT name FROM name WHERE name_id = :name_id;

-- name: offers_of_name
SELECT product_id, retailer, brand, size, retailer_category
FROM (
    SELECT DISTINCT ON (product_id) * FROM listing JOIN listing_key USING (listing_id)
    WHERE name_id = :name_id
    ORDER BY product_id, listing_id DESC
    LIMIT 6
) offers
JOIN product USING (product_id)
JOIN retailer USING (retailer_id)
ORDER BY retailer;

-- name: size_of_category
SELECT names FROM category_summary WHERE category_id = :id;

-- name: title_of_code
SELECT title FROM active_taxon WHERE code = :code;

-- name: latest_audit
SELECT audit_id, drawn_by, drawn_at FROM audit ORDER BY audit_id DESC LIMIT 1;
