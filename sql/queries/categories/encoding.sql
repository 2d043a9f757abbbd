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
    SELECT
        name_id, min(brand COLLATE "C") AS brand,
        min(retailer_category COLLATE "C") AS retailer_category
    FROM listing
    WHERE brand IS NOT NULL OR retailer_category IS NOT NULL
    GROUP BY name_id
) hints USING (name_id)
WHERE to_release IS NULL AND category_id IS NOT NULL
ORDER BY name_id;

-- name: unencoded_names
SELECT name_id, name FROM assignment a JOIN name USING (name_id)
WHERE to_release IS NULL AND category_id IS NOT NULL
    AND NOT EXISTS (SELECT FROM name_feature WHERE name_id = a.name_id AND encoder = :encoder)
ORDER BY name_id;

-- name: cleaned_names
SELECT name_id, cleaned FROM name_feature
WHERE encoder = :encoder AND name_id = ANY(CAST(:ids AS integer[]));

-- name: readings_of_names
SELECT name_id, kind, sureness FROM name_kind WHERE name_id = ANY(CAST(:ids AS integer[]));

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
