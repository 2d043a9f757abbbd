-- Groups of products, and how good they are.

CREATE OR REPLACE VIEW pub.group_member AS
SELECT
    m.product_group_id, g.title, r.retailer, m.product_id, n.name,
    nullif(m.currency, '') AS currency, nullif(m.unit, '') AS unit, m.month, m.is_founder,
    m.likeness, a.category_id
FROM group_member m
JOIN product_group g USING (product_group_id)
JOIN product p USING (product_id)
JOIN retailer r USING (retailer_id)
JOIN listing l USING (listing_id)
JOIN name n USING (name_id)
LEFT JOIN assignment a ON a.name_id = l.name_id AND a.to_release IS NULL;

CREATE OR REPLACE VIEW pub.group_mars AS
SELECT
    s.category_id,
    (
        SELECT label FROM category_version WHERE category_id = s.category_id
        ORDER BY from_release DESC LIMIT 1
    ) AS category_label,
    r.retailer, s.month, s.base_month, s.products, s.groups, s.match, s.homogeneity, s.mars,
    s.ungrouped_mars
FROM group_mars s JOIN retailer r USING (retailer_id);
