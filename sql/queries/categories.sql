-- name: live_model
SELECT
    coalesce(max(release_id), 0) AS release_id,
    coalesce((array_agg(lexical_weight ORDER BY release_id DESC))[1], 0.5) AS lexical_weight,
    (SELECT coalesce(max(category_id), 0) + 1 FROM category) AS next_category_id
FROM model_version;

-- name: unassigned_names
-- Few listings lack an assignment, so only their observations are read.
WITH waiting AS MATERIALIZED (
    SELECT listing_id, product_id, name_id, brand, retailer_category FROM listing l
    WHERE NOT EXISTS (SELECT FROM assignment WHERE name_id = l.name_id AND to_release IS NULL)
)
SELECT
    n.name_id, n.name, min(seen.first_seen) AS first_seen,
    min(l.brand) AS brand, min(l.retailer_category) AS retailer_category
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

-- name: wanted_names
SELECT name FROM name
WHERE name_id IN (
    SELECT name_id FROM observation JOIN wanted_feed USING (feed_id) JOIN listing USING (listing_id)
);

-- name: categorised_names
SELECT
    name_id, name, category_id, source, confidence, is_outlier, mac_cluster, a2snmf_cluster,
    follows, brand, retailer_category, cleaned
FROM assignment
JOIN name USING (name_id)
LEFT JOIN (SELECT name_id, cleaned FROM name_feature WHERE encoder = :encoder) f USING (name_id)
LEFT JOIN (
    SELECT name_id, min(brand) AS brand, min(retailer_category) AS retailer_category FROM listing
    WHERE brand IS NOT NULL OR retailer_category IS NOT NULL
    GROUP BY name_id
) hints USING (name_id)
WHERE to_release IS NULL AND category_id IS NOT NULL
ORDER BY name_id;

-- name: cleaned_names
SELECT name_id, cleaned FROM name_feature WHERE encoder = :encoder AND name_id = ANY(:ids);

-- name: name_vectors
SELECT coalesce(string_agg(vector, '' ORDER BY place), '')
FROM unnest(CAST(:ids AS integer[])) WITH ORDINALITY AS wanted (name_id, place)
JOIN name_feature USING (name_id)
WHERE encoder = :encoder;

-- name: create_staged_features
CREATE TEMP TABLE staged_feature (name_id integer, cleaned text, vector bytea) ON COMMIT DROP;

-- name: add_name_features
INSERT INTO name_feature (encoder, name_id, cleaned, vector)
SELECT :encoder, name_id, cleaned, vector FROM staged_feature ORDER BY name_id
ON CONFLICT DO NOTHING;
