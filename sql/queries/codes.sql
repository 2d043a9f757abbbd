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
-- Each listing takes the strongest claim on any listing of its product, so a code outlives a
-- change of name. Among people's claims of one strength its own comes first, then the latest.
CREATE TEMP TABLE wanted_code ON COMMIT DROP AS
WITH scope AS MATERIALIZED (
    SELECT listing_id, product_id, name_id, name_key
    FROM listing JOIN listing_key USING (listing_id)
    WHERE product_id IN (SELECT product_id FROM listing WHERE listing_id = ANY(CAST(:listings AS integer[])))
), claim AS (
    SELECT listing_id, product_id, 1 AS tier, live_answer, decision_id, verdict_id AS recency
    FROM scope JOIN standing_verdict USING (product_id)
    UNION ALL
    SELECT listing_id, s.product_id, 2, live_answer, decision_id, verdict_id
    FROM scope s JOIN standing_verdict USING (name_key)
    UNION ALL
    SELECT listing_id, s.product_id, 3, live_answer, decision_id, verdict_id
    FROM scope s JOIN rule_match USING (listing_id) JOIN standing_verdict USING (verdict_id)
    UNION ALL
    SELECT listing_id, s.product_id, 4, live_answer, decision_id, m.release_id
    FROM scope s JOIN verdict_member m USING (name_id) JOIN standing_verdict USING (verdict_id)
    WHERE NOT EXISTS (
        SELECT FROM decision moved JOIN decision undo ON undo.undoes = moved.decision_id
        WHERE moved.release_id = m.release_id
    )
    UNION ALL
    -- Of the classifier's answers for a product's names, the one already published holds.
    SELECT listing_id, product_id, 5, live_answer, NULL,
        (live_answer IS NOT DISTINCT FROM coalesce(code, status))::integer
    FROM scope JOIN live_model_answer USING (name_id) LEFT JOIN live_code USING (listing_id)
    WHERE live_answer IS NOT NULL
), own AS (
    SELECT DISTINCT ON (listing_id) * FROM claim ORDER BY listing_id, tier, recency DESC
), best AS (
    SELECT DISTINCT ON (product_id) * FROM own ORDER BY product_id, tier, recency DESC, listing_id
)
SELECT
    s.listing_id,
    CASE WHEN answer NOT IN ('out of scope', 'unsure') THEN answer END AS code,
    (ARRAY['person', 'person', 'rule', 'category', 'model'])[best.tier] AS source,
    CASE
        WHEN answer IS NULL THEN 'to review'
        WHEN answer IN ('out of scope', 'unsure') THEN answer
        ELSE 'coded'
    END AS status,
    coalesce(own.decision_id, best.decision_id) AS decision_id
FROM scope s
LEFT JOIN best USING (product_id)
LEFT JOIN own ON own.listing_id = s.listing_id AND own.tier = best.tier AND own.tier < 5
CROSS JOIN LATERAL (
    SELECT CASE WHEN own.tier IS NULL THEN best.live_answer ELSE own.live_answer END AS answer
) chosen;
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
SELECT
    a.name_id, name, is_outlier, g.answer AS suggested, coalesce(is_confident, false) AS is_confident
FROM assignment a JOIN name USING (name_id) LEFT JOIN suggestion g USING (name_id)
WHERE category_id = :id AND to_release IS NULL
ORDER BY a.confidence DESC, name;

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
