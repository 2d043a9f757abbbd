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

-- name: listings_of_name_key
SELECT listing_id, retailer, EXISTS (
    SELECT FROM verdict JOIN standing_decision USING (decision_id) WHERE product_id = l.product_id
) AS has_own_code
FROM listing_key JOIN listing l USING (listing_id)
JOIN product USING (product_id) JOIN retailer USING (retailer_id)
WHERE name_key = :name_key;

-- name: product_to_code
SELECT listing_id, name
FROM product_state JOIN listing USING (listing_id, product_id) JOIN name USING (name_id)
WHERE product_id = CAST(:product_id AS bigint);

-- name: names_under_audit
-- Those of these names that an audit has drawn, and whose code no person has given since.
SELECT DISTINCT name_key::text
FROM listing_key JOIN audit_item USING (listing_id) JOIN live_code c USING (listing_id)
WHERE name_key = ANY(CAST(:keys AS uuid[])) AND c.source <> 'person';

-- name: abstain
INSERT INTO abstention (name_key, decision_id) SELECT unnest(CAST(:keys AS uuid[])), :decision_id;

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
