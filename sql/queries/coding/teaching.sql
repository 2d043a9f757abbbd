-- name: names_to_code
-- `answer` is what people have said of the name, by the strongest means.
SELECT name_id, name, retailer_category, category_id, c.answer, c.source
FROM (
    SELECT name_id, category_id FROM assignment a
    WHERE to_release IS NULL AND category_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM suggestion WHERE name_id = a.name_id AND :only_unscored)
    UNION ALL
    -- Those that the run is about to publish, unless another run has done so meanwhile.
    SELECT * FROM unnest(CAST(:names AS integer[]), CAST(:categories AS integer[])) p (name_id, category_id)
    WHERE NOT EXISTS (
        SELECT FROM assignment WHERE name_id = p.name_id AND to_release IS NULL AND category_id IS NOT NULL
    )
) categorised
JOIN name USING (name_id)
LEFT JOIN (
    SELECT name_id, min(retailer_category) AS retailer_category FROM listing
    WHERE retailer_category IS NOT NULL
    GROUP BY name_id
) hints USING (name_id)
LEFT JOIN (
    SELECT DISTINCT ON (name_id) name_id, coalesce(code, status) AS answer, source
    FROM live_code JOIN listing USING (listing_id)
    WHERE source <> 'model'
    ORDER BY name_id, array_position(ARRAY['person', 'article', 'rule', 'category'], source), listing_id
) c USING (name_id)
ORDER BY name_id;

-- name: count_scored_names
SELECT count(*) FROM assignment JOIN suggestion USING (name_id)
WHERE to_release IS NULL AND category_id IS NOT NULL;
