-- name: has_unkeyed_listings
SELECT EXISTS (
    SELECT FROM listing l JOIN assignment a ON a.name_id = l.name_id AND a.to_release IS NULL
    WHERE NOT EXISTS (SELECT FROM listing_key WHERE listing_id = l.listing_id)
);

-- name: unkeyed_listings
SELECT listing_id, name, coalesce(retailer_category, '') AS department FROM listing l
JOIN name USING (name_id)
JOIN assignment a ON a.name_id = l.name_id AND a.to_release IS NULL
WHERE NOT EXISTS (SELECT FROM listing_key WHERE listing_id = l.listing_id);

-- name: extend_category_verdicts
-- They reach a new name that clearly belongs, and any name but a stray that a person brings in.
INSERT INTO verdict_member (name_id, verdict_id, release_id)
SELECT a.name_id, v.verdict_id, :release
FROM (
    SELECT DISTINCT ON (category_id) * FROM standing_verdict
    WHERE category_id IS NOT NULL
    ORDER BY category_id, verdict_id DESC
) v
JOIN assignment a ON a.category_id = v.category_id AND a.to_release IS NULL
LEFT JOIN assignment was ON was.name_id = a.name_id AND was.to_release = :release
WHERE a.from_release = :release AND NOT a.is_outlier AND CASE
    WHEN was.name_id IS NULL THEN NOT EXISTS (
        SELECT FROM suggestion WHERE name_id = a.name_id AND is_confident AND answer <> v.live_answer
    ) AND NOT EXISTS (
        -- A name that was left out stays out when it comes back, or is spelt anew.
        SELECT FROM assignment earlier
        WHERE earlier.name_id IN (a.name_id, a.follows) AND earlier.category_id = a.category_id
            AND int4range(earlier.from_release, earlier.to_release)
                @> (SELECT release_id FROM decision WHERE decision_id = v.decision_id)
            AND NOT EXISTS (
                SELECT FROM verdict_member WHERE (name_id, verdict_id) = (earlier.name_id, v.verdict_id)
            )
    )
    ELSE was.category_id <> a.category_id
        AND EXISTS (SELECT FROM decision WHERE release_id = :release AND undoes IS NULL)
        AND a.source = 'person'
END;

-- name: end_category_verdicts
-- For these names: the verdicts on one category, or on any.
INSERT INTO verdict_exit (name_id, verdict_id, release_id)
SELECT DISTINCT name_id, verdict_id, :release
FROM live_verdict_member JOIN verdict USING (verdict_id)
WHERE name_id = ANY(CAST(:names AS integer[]))
    AND category_id = coalesce(CAST(:category_id AS integer), category_id);

-- name: count_coded_through_category
SELECT count(DISTINCT name_id)
FROM listing JOIN live_code c USING (listing_id) JOIN verdict v USING (decision_id)
WHERE name_id = ANY(CAST(:names AS integer[])) AND c.source = 'category'
    AND v.category_id = coalesce(CAST(:category_id AS integer), v.category_id);

-- name: listings_of_product
SELECT listing_id FROM verdict JOIN listing USING (product_id) WHERE decision_id = :decision_id;

-- name: listings_of_names
SELECT listing_id FROM verdict JOIN listing_key USING (name_key) WHERE decision_id = :decision_id;

-- name: listings_of_category
SELECT listing_id FROM verdict JOIN verdict_member USING (verdict_id) JOIN listing USING (name_id)
WHERE decision_id = :decision_id
UNION ALL
SELECT listing_id FROM decision JOIN verdict_exit USING (release_id) JOIN listing USING (name_id)
WHERE decision_id = :decision_id;

-- name: listings_of_rule
SELECT listing_id FROM verdict JOIN rule_match USING (verdict_id) WHERE decision_id = :decision_id;

-- name: listings_of_release
SELECT listing_id FROM listing WHERE name_id IN (
    SELECT name_id FROM verdict_member WHERE release_id IN (:release, :undone)
    UNION
    SELECT name_id FROM verdict_exit WHERE release_id IN (:release, :undone)
    UNION
    SELECT name_id FROM model_answer WHERE :release IN (from_release, to_release)
);

-- name: all_listings
SELECT listing_id FROM listing_key;

-- name: derive_codes
CREATE TEMP TABLE wanted_code ON COMMIT DROP AS
SELECT * FROM wanted_codes(CAST(:listings AS integer[]));
ANALYZE wanted_code;

UPDATE listing_code c SET to_release = :release
FROM wanted_code w
WHERE c.listing_id = w.listing_id AND c.to_release IS NULL
    AND (c.code, c.source, c.status, c.decision_id)
    IS DISTINCT FROM (w.code, w.source, w.status, w.decision_id);
INSERT INTO listing_code (listing_id, code, source, status, decision_id, from_release)
SELECT *, :release FROM wanted_code w
WHERE source IS NOT NULL AND NOT EXISTS (SELECT FROM live_code WHERE listing_id = w.listing_id);

-- name: forget_suggestions
DELETE FROM suggestion;
