-- From verdicts and the classifier's answers to the code of each listing.

-- name: unkeyed_listings
SELECT listing_id, name, coalesce(retailer_category, '') FROM listing l
JOIN name USING (name_id)
JOIN assignment a ON a.name_id = l.name_id AND a.to_release IS NULL
WHERE NOT EXISTS (SELECT FROM listing_key WHERE listing_id = l.listing_id);

-- name: extend_category_verdicts
-- They reach a new name that clearly belongs, and any name that a person moves in.
INSERT INTO verdict_member (name_id, verdict_id, release_id)
SELECT a.name_id, v.verdict_id, :release
FROM (
    SELECT DISTINCT ON (category_id) * FROM standing_verdict
    WHERE category_id IS NOT NULL
    ORDER BY category_id, verdict_id DESC
) v
JOIN assignment a ON a.category_id = v.category_id AND a.to_release IS NULL
LEFT JOIN assignment was ON was.name_id = a.name_id AND was.to_release = :release
WHERE a.from_release = :release AND CASE
    WHEN was.name_id IS NULL THEN NOT a.is_outlier AND NOT EXISTS (
        SELECT FROM suggestion WHERE name_id = a.name_id AND is_confident AND answer <> v.live_answer
    )
    ELSE was.category_id <> a.category_id
        AND EXISTS (SELECT FROM decision WHERE release_id = :release AND undoes IS NULL)
        AND a.source = 'person'
END;

-- name: listings_of_product
SELECT listing_id FROM verdict JOIN listing USING (product_id) WHERE decision_id = :decision_id;

-- name: listings_of_names
SELECT listing_id FROM verdict JOIN listing_key USING (name_key) WHERE decision_id = :decision_id;

-- name: listings_of_category
SELECT listing_id FROM verdict JOIN verdict_member USING (verdict_id) JOIN listing USING (name_id)
WHERE decision_id = :decision_id;

-- name: listings_of_rule
SELECT listing_id FROM verdict JOIN rule_match USING (verdict_id) WHERE decision_id = :decision_id;

-- name: listings_of_release
SELECT listing_id FROM listing WHERE name_id IN (
    SELECT name_id FROM verdict_member WHERE release_id IN (:release, :undone)
    UNION
    SELECT name_id FROM model_answer WHERE :release IN (from_release, to_release)
);

-- name: all_listings
SELECT listing_id FROM listing_key;

-- name: decision_applied
-- The decision that a release made or took back.
SELECT about.decision_id, about.kind, about.release_id
FROM decision d JOIN decision about ON about.decision_id = coalesce(d.undoes, d.decision_id)
WHERE d.release_id = :release;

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

-- name: add_verdicts
INSERT INTO verdict (
    decision_id, taxonomy_id, answer, product_id, name_key, name, included, excluded, department,
    retailer_id, category_id
)
SELECT :decision_id, (SELECT taxonomy_id FROM active_taxonomy), *
FROM json_to_recordset(:verdicts) AS given (
    answer text, product_id integer, name_key uuid, name text, included text[], excluded text[],
    department text, retailer_id integer, category_id integer
);

-- name: add_verdict_members
INSERT INTO verdict_member (name_id, verdict_id, release_id)
SELECT unnest(CAST(:names AS integer[])), verdict_id, :release
FROM verdict WHERE decision_id = :decision_id;

-- name: rival_verdict
-- What somebody else has said on this very item since the release that the person was shown.
SELECT decision_id, decided_by, coalesce(live_answer, answer) AS answer
FROM standing_verdict JOIN decision USING (decision_id)
WHERE (name_key = :name_key OR product_id = :product_id OR category_id = :category_id)
    AND release_id > :seen AND decided_by <> :who
ORDER BY verdict_id DESC
LIMIT 1;

-- name: name_verdicts
SELECT DISTINCT ON (name_key) CAST(name_key AS text), name, live_answer FROM standing_verdict
WHERE name_key IS NOT NULL
ORDER BY name_key, verdict_id DESC;

-- name: count_seen_keys
SELECT count(DISTINCT name_key) FROM listing_key WHERE name_key = ANY(CAST(:keys AS uuid[]));

-- name: product_name
SELECT name FROM product_state JOIN listing USING (listing_id, product_id) JOIN name USING (name_id)
WHERE product_id = CAST(:product_id AS bigint);

-- name: category_names
-- A stray is doubtful in its category, or confidently coded otherwise than the rest.
WITH member AS (
    SELECT name_id, confidence, is_outlier, answer, is_confident
    FROM assignment LEFT JOIN suggestion USING (name_id)
    WHERE category_id = :id AND to_release IS NULL
), judged AS (
    SELECT name_id, confidence, name_id <> :sure AND (is_outlier OR (
        is_confident AND answer NOT IN (:answer, (SELECT mode() WITHIN GROUP (ORDER BY answer) FROM member))
    ) IS TRUE) AS is_stray
    FROM member
)
SELECT
    name_id, (SELECT name FROM name WHERE name_id = chosen.name_id), is_stray, total
FROM (SELECT is_stray, count(*) AS total FROM judged GROUP BY 1) kind
CROSS JOIN LATERAL (
    SELECT name_id, confidence FROM judged WHERE is_stray = kind.is_stray
    ORDER BY name_id <> :sure, confidence, name_id
    LIMIT :most
) chosen
ORDER BY name_id <> :sure, confidence, name_id;

-- name: retailer_ids
SELECT retailer, retailer_id FROM retailer;

-- name: rule_preview
SELECT r.retailer, n.name, c.code, c.source, coalesce(c.status, 'open') AS status
FROM product_state s
JOIN listing_key k USING (listing_id)
JOIN listing USING (listing_id, product_id)
JOIN name n USING (name_id)
JOIN product USING (product_id)
JOIN retailer r USING (retailer_id)
LEFT JOIN live_code c USING (listing_id)
WHERE rule_holds(
    k.words, k.department, retailer_id,
    CAST(:included AS text[]), CAST(:excluded AS text[]), :department, :retailer_id
)
ORDER BY n.name, r.retailer;
