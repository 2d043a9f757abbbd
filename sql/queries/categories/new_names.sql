-- name: unassigned_names
-- Few listings lack an assignment, so only their observations are read.
WITH waiting AS MATERIALIZED (
    SELECT listing_id, product_id, name_id, brand, retailer_category FROM listing l
    WHERE NOT EXISTS (SELECT FROM assignment WHERE name_id = l.name_id AND to_release IS NULL)
)
SELECT
    n.name_id, n.name, min(seen.first_seen) AS first_seen,
    min(l.brand COLLATE "C") AS brand, min(l.retailer_category COLLATE "C") AS retailer_category
FROM waiting l
JOIN LATERAL (
    SELECT min(observed_on) AS first_seen FROM observation
    WHERE product_id = l.product_id AND listing_id = l.listing_id
        -- The sum keeps the planner from reading the feeds' index for every listing.
        AND feed_id + 0 = ANY(:feeds) AND observed_on BETWEEN :first_day AND :last_day
    HAVING count(*) > 0
) seen ON true
JOIN name n USING (name_id)
WHERE l.name_id NOT IN (SELECT name_id FROM lapsed_assignment WHERE can_resume)
GROUP BY n.name_id
ORDER BY n.name_id;

-- name: renamed_products
WITH renamed AS (
    SELECT product_id FROM listing
    WHERE product_id IN (SELECT product_id FROM listing WHERE name_id = ANY(:names))
    GROUP BY product_id
    HAVING min(name_id) < max(name_id)
)
SELECT o.product_id, l.name_id, min(o.observed_on) AS first_seen
FROM renamed
JOIN observation o USING (product_id)
JOIN listing l USING (listing_id)
WHERE o.feed_id IN (
    SELECT feed_id FROM wanted_feed UNION SELECT feed_id FROM feed_validity
)
GROUP BY o.product_id, l.name_id
ORDER BY o.product_id, first_seen, l.name_id;
