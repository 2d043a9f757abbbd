-- name: group_members
SELECT product_id, currency, unit, product_group_id, category_id AS formed_in
FROM group_member JOIN product_group USING (product_group_id);

-- name: group_founders
SELECT product_group_id, founders FROM product_group;

-- name: attributes_of_listings
SELECT listing_id, name, size, brand, kind, retailer_category
FROM unnest(CAST(:listings AS integer[])) wanted (listing_id)
JOIN listing USING (listing_id)
JOIN name USING (name_id)
LEFT JOIN name_kind USING (name_id);

-- name: group_titles
SELECT product_group_id, title FROM product_group
WHERE product_group_id = ANY(CAST(:groups AS integer[]));

-- name: clear_group_mars
DELETE FROM group_mars;

-- name: group_mars
SELECT * FROM pub.group_mars ORDER BY products DESC, category_id, retailer
LIMIT :limit OFFSET :offset;

-- name: label_of_grouped_category
SELECT min(category_label) FROM pub.group_mars WHERE category_id = :category;

-- name: groups_of_category
SELECT product_group_id, title, retailer, currency, unit, count(*) AS products
FROM pub.group_member
WHERE category_id = :category
GROUP BY product_group_id, title, retailer, currency, unit
ORDER BY retailer, product_group_id
LIMIT :limit OFFSET :offset;

-- name: products_of_group
SELECT array_agg(product_id) FROM group_member WHERE product_group_id = :group;

-- name: prices_of_group
-- The products are given as a list, so that only their prices are averaged.
SELECT
    p.month, p.product_id, p.name, p.code, p.price, p.currency, p.unit, odd.status AS left_out,
    exp(avg(ln(p.price)) FILTER (WHERE odd.status IS NULL) OVER (PARTITION BY p.month, p.code))
        AS group_price
FROM pub.monthly_price p
JOIN group_member m ON m.product_group_id = :group
    AND (m.product_id, m.currency, m.unit) = (p.product_id, coalesce(p.currency, ''), coalesce(p.unit, ''))
LEFT JOIN (
    SELECT month, product_id, min(status) AS status FROM pub.odd_price
    WHERE status <> 'accepted' GROUP BY month, product_id
) odd ON (odd.month, odd.product_id) = (p.month, p.product_id)
WHERE p.product_id = ANY(CAST(:products AS integer[]))
ORDER BY p.month DESC, p.name, p.product_id
LIMIT :limit OFFSET :offset;
