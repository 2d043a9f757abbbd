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

-- name: only_children
SELECT parent_code, min(code) FROM active_taxon WHERE parent_code IS NOT NULL
GROUP BY parent_code
HAVING count(*) = 1;

-- name: verdict_on_category
SELECT coalesce(live_answer, answer) AS answer, title, decided_by, decided_at
FROM standing_verdict JOIN decision USING (decision_id) LEFT JOIN active_taxon ON code = live_answer
WHERE category_id = :id
ORDER BY verdict_id DESC
LIMIT 1;

-- name: list_audits
SELECT audit_id, drawn_by, drawn_at FROM audit ORDER BY audit_id DESC;

-- name: open_items_by_audit
SELECT audit_id, count(*) FILTER (WHERE answer IS NULL) FROM audit_answer
WHERE audit_id = ANY(:audits)
GROUP BY audit_id;
